/* The stretching callbacks that a request can choose from. */
#ifndef OPAQUE_ADAPTERS_H
#define OPAQUE_ADAPTERS_H

#include "call.h"
#include "opaquegen/opaque.h"

og_stretch take_stretch(call *c);

#endif
