"""Reading public functions from headers."""

import pytest

from opaquegen.codegen.prototypes import read_prototypes

pytestmark = pytest.mark.quick

HEADER = """
/* int og_in_a_comment(void); */
#define OG_MACRO(x) \\
int og_in_a_macro(x);
typedef enum { OG_A } og_kind;
typedef struct { int (*run)(void *user); } og_callback;
void og_none(void);
int og_many(uint8_t out[OG_SIZE], const og_callback *callback, og_kind kind,
            og_bytes split, size_t size);
"""


def test_only_declarations_count_and_arguments_are_sized_in_words():
    functions = read_prototypes([HEADER])
    assert [(f.result, f.name, f.stack_words) for f in functions] == [
        ("void", "og_none", 0),
        ("int", "og_many", 2),
    ]
    assert [p.name for p in functions[1].parameters] == ["out", "callback", "kind", "split", "size"]


@pytest.mark.parametrize(
    "declaration",
    ["uint64_t og_f(void);", "int og_f(uint64_t wide);", "int og_f(int (*run)(void));"],
)
def test_what_an_entry_could_not_forward_is_refused(declaration):
    with pytest.raises(ValueError, match="og_f"):
        read_prototypes([declaration])
