"""Fig. 7e: which limb meets each cue, from a store's recordings."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from cuedid_game.evaluation.report.document import Block, Plot, Table
from cuedid_game.evaluation.report.style import COLOURS, as_percent, name_ticks, panels, styled
from cuedid_game.evaluation.reproduce.bench import Bench, Finding, NotRunError
from cuedid_game.skeleton import Limb

TITLE = "The limb that meets each cue (Fig. 7e)"

HATCHES = ("", "////", "", "////", "")


def run(bench: Bench) -> Finding:
    store = bench.store
    if store is None or not any(clip.hit for clip in store.clips):
        raise NotRunError("It needs recordings of the game. Enrol someone, or give another store with --data.")
    hits = Counter((str(cue), clip.hit.limb) for cue, clip in zip(store.cues, store.clips, strict=True) if clip.hit)
    counts = {cue: np.array([hits[cue, limb] for limb in Limb]) for cue, _ in hits}
    counts = dict(sorted(counts.items(), key=lambda item: (_leg_share(item[1]), item[0])))
    shares = {cue: row / row.sum() for cue, row in counts.items()}
    people = f"{store.name}: {len(set(store.people))} {store.origin} people, {hits.total():,} hits"
    rows = [[cue, *(f"{share:.0%}" for share in shares[cue]), row.sum()] for cue, row in counts.items()]
    blocks: list[Block] = [
        f"{people}. In the paper, seven cues are mostly met with an arm and eight with a leg.",
        Table("Fig. 7e: p(limb | cue)", ["Cue", *map(_limb_name, Limb), "Hits"], rows),
        Plot("fig7e-limbs", _draw(shares, people), "Fig. 7e. The cues most often met with an arm come first."),
    ]
    by_limb = {cue: dict(zip(Limb, row.tolist(), strict=True)) for cue, row in counts.items()}
    return Finding(blocks, {"origin": store.origin, "hits": by_limb})


def _leg_share(counts: np.ndarray) -> float:
    return float(counts[[limb in (Limb.LEFT_LEG, Limb.RIGHT_LEG) for limb in Limb]].sum() / counts.sum())


def _limb_name(limb: Limb) -> str:
    return limb.replace("-", " ").capitalize()


@styled
def _draw(shares: dict[str, np.ndarray], title: str) -> Figure:
    figure, (axes,) = panels(inches=(5.5, 1.2 + 0.18 * len(shares)))
    widths = np.array(list(shares.values())).T
    for limb, width, end, colour, hatch in zip(Limb, widths, widths.cumsum(axis=0), COLOURS, HATCHES, strict=False):
        axes.barh(
            range(len(shares)), width, left=end - width, label=_limb_name(limb), fc=colour, ec="white", hatch=hatch
        )
    name_ticks(axes.yaxis, list(shares))
    axes.set(title=title, xlabel="p(limb | cue)", xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5))
    axes.grid(False)
    as_percent(axes.xaxis)
    figure.legend(loc="outside lower center", ncols=len(Limb), handlelength=1.2)
    return figure
