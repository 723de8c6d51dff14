"""Running the paper's experiments, and plotting what they find."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from matsearch.catalog.reader import BUNDLED
from matsearch.engine import Engine
from matsearch.errors import MatsearchError
from matsearch_export.evaluate.scores import section
from matsearch_export.paper import lists, regression
from matsearch_export.paper.study import Finding, Study

EXPERIMENTS = {
    "embeddings": lists.embeddings,
    "significance": lists.significance,
    "aflow": regression.aflow,
    "thermoelectric": regression.thermoelectric,
    "band-gaps": regression.band_gaps,
    "queries": lists.queries,
}


def run_experiments(names: Sequence[str], catalog: Path, data: Path, out: Path, effort: float) -> Iterator[str]:
    """Markdown sections. Each experiment's plot goes into `out`."""
    study = Study(Engine(BUNDLED), Engine(catalog), data, effort)
    if not study.paper.catalog.manifest.recipe.encodes_formulas:
        raise MatsearchError(f"{catalog} is not of the paper's recipe: build it with matsearch-export encoder's models")
    out.mkdir(parents=True, exist_ok=True)
    for name in names:
        for finding in EXPERIMENTS[name](study):
            yield section(finding.title, finding.table, finding.digits)
            if finding.plotted:
                _plot(finding, out / f"paper-{name}.png")


def _plot(finding: Finding, path: Path) -> None:
    table = finding.table[list(finding.plotted)][::-1]
    figure = Figure((6.5, 1 + 0.2 * table.size + 0.08 * len(table)), layout="constrained")
    axes = table.plot.barh(ax=figure.subplots(), legend=len(finding.plotted) > 1, width=0.75)
    axes.set_title(finding.title, fontsize="medium")
    axes.set_xlabel(finding.plotted[0] if len(finding.plotted) == 1 else "")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=90)
