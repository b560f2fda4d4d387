/* What the application and the key holder send each other.
 *
 * A question is one byte for its kind, two for the size of its data (big-endian), and that data.
 * An answer is one byte that is 0 for success, and 32 more. */
#ifndef WIRE_H
#define WIRE_H

enum { ASK_PUBLIC_KEY = 'P', ASK_OPRF_KEY = 'O', ASK_PRODUCT = 'D' };
enum { QUESTION_HEADER_SIZE = 3, LONGEST_QUESTION = 65535, ANSWER_SIZE = 1 + 32 };

#endif
