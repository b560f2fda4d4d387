"""The plot of a client login's time against the client's flash."""

from pathlib import Path

from tools.performance.peers import OPAQUE_PEERS
from tools.performance.record import FAST, Record
from tools.performance.tables import CLIENT, LOGIN, TREES

PLOT = Path("docs/performance.svg")

Points = dict[str, tuple[int, int]]


def describe(record: Record) -> str:
    """The plotted figures as text. It is stored in the SVG, so a test can detect a stale plot."""
    points = _our_points(record).items()
    return "; ".join(f"{name}: {flash} bytes, {cycles} cycles" for name, (flash, cycles) in points)


def draw(record: Record, path: Path) -> None:
    # Imported here because Matplotlib is slow to load, and the tests need only `describe`.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.6), layout="constrained")
    axes = figure.subplots()
    peers = {peer.name: (peer.flash, peer.client_login) for peer in OPAQUE_PEERS}
    for label, points, colour, marker in (
        ("opaquegen", _our_points(record), "#0b62a4", "o"),
        ("others", peers, "#8a5a00", "s"),
    ):
        places = {name: (flash / 1024, cycles / 1e6) for name, (flash, cycles) in points.items()}
        sizes, times = zip(*places.values(), strict=True)
        axes.scatter(sizes, times, c=colour, marker=marker, label=label)
        for name, place in places.items():
            # The FPU tree's point lies just below this one, so their labels would overlap.
            lift = 3 if name == FAST else -5
            axes.annotate(name, place, (7, lift), textcoords="offset points", color=colour, size=9)
    axes.set(xscale="log", yscale="log", xlim=(8, 160), ylim=(2.5, 90))
    axes.set(xlabel="Client flash (KiB)", ylabel="Client login (million modelled cycles)")
    for axis, ticks in ((axes.xaxis, (8, 16, 32, 64, 128)), (axes.yaxis, (3, 5, 10, 20, 40, 80))):
        axis.set_ticks(ticks, [str(tick) for tick in ticks])
        axis.set_ticks([], minor=True)
    axes.set_title("OPAQUE on a Cortex-M4: lower and further left is better")
    axes.grid(alpha=0.25)
    axes.legend()
    # A fixed salt for element ids, and no date or Matplotlib version, keep the file reproducible.
    metadata = {"Date": None, "Creator": None, "Description": describe(record)}
    with rc_context({"svg.hashsalt": "opaquegen", "svg.fonttype": "none"}):
        figure.savefig(path, metadata=metadata)


def _our_points(record: Record) -> Points:
    return {name: (record[name]["flash"][CLIENT], record[name]["cycles"][LOGIN]) for name in TREES}
