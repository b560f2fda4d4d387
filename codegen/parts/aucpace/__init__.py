"""AuCPace's client and server."""

from opaquegen.codegen.parts.aucpace.self_test import SELF_TEST
from opaquegen.codegen.parts.part import Part, Recipe
from opaquegen.codegen.render import Files
from opaquegen.reference import aucpace
from opaquegen.reference.aucpace25519 import DSI1, DSI2, DSI3, DSI4, DSI5, LOW_ORDER_POINTS
from opaquegen.reference.field import P
from opaquegen.reference.scalar import ORDER


def _files(recipe: Recipe) -> Files:
    low_order = sorted(u for point in LOW_ORDER_POINTS for u in range(point, 2**255, P))
    return recipe.render(
        "aucpace",
        "include/opaquegen/aucpace.h",
        "src/og_aucpace_shared.h",
        "src/og_aucpace_shared.c",
        "src/og_aucpace_client.c",
        "src/og_aucpace_server.c",
        aucpace=aucpace,
        dsis={"DSI1": DSI1, "DSI2": DSI2, "DSI3": DSI3, "DSI4": DSI4, "DSI5": DSI5},
        low_order_encodings=[u.to_bytes(32, "little") for u in low_order],
        minus_two=-2 % ORDER,
    )


PART = Part(
    "aucpace",
    _files,
    needs=("exchange", "x25519"),
    offers="AuCPace (experimental)",
    self_test=SELF_TEST,
)
