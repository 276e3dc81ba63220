"""Great Expectations' verdict on a data set, from the figures of its rows."""

import gc
import importlib
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from textmill.data.checks import Screening

log = logging.getLogger(__name__)


@contextmanager
def importing_meanwhile() -> Iterator[None]:
    """Import Great Expectations while files are unpacked and written, which frees the GIL."""
    # The import makes a million objects and no garbage; the collector would double its time.
    collecting = gc.isenabled()
    gc.disable()
    pool = ThreadPoolExecutor(1)
    try:
        pool.submit(importlib.import_module, "great_expectations")
        yield
    finally:
        pool.shutdown()
        if collecting:
            gc.freeze()
            gc.enable()


def judge(screening: Screening) -> dict[str, Any]:
    """The suite's result. It succeeds unless an expectation of critical severity fails."""
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("data").add_dataframe_asset("rows")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch(
        {"dataframe": _figures(screening)}
    )
    expectations = _expectations(screening)
    outcome = batch.validate(
        gx.ExpectationSuite("data", expectations=expectations), result_format="BASIC"
    )
    by_description = {each.expectation_config.description: each for each in outcome.results}
    results = [_lasting(by_description[each.description]) for each in expectations]
    failed = [result for result in results if not result["success"]]
    for result in failed:
        if result["severity"] == "warning":
            log.warning("Expected, but not so: %s.", result["description"])
    return {
        "success": all(result["severity"] != "critical" for result in failed),
        "statistics": dict(outcome.statistics),
        "results": results,
    }


def _figures(screening: Screening) -> pd.DataFrame:
    figures = {"source_length": screening.source_lengths, "row_hash": screening.hashes}
    if screening.task != "embed":
        figures |= {"target_length": screening.target_lengths}
    frame = pd.DataFrame({name: np.asarray(values) for name, values in figures.items()})
    if screening.task != "embed":
        frame["length_ratio"] = np.asarray(screening.length_ratios)
    # Rows that could not be parsed have no figures. The verdict only counts, so order is no matter.
    frame = frame.reindex(range(screening.rows_read))
    frame["rejected"] = (frame.index < screening.rejected.total()).astype("int8")
    return frame


def _expectations(screening: Screening) -> list[Any]:
    import great_expectations.expectations as gxe

    settings, rows = screening.settings, screening.rows_read
    mostly = (rows - screening.rejects_allowed) / rows
    sides = ["source"] if screening.task == "embed" else ["source", "target"]

    def between(column: str, low: float | None, high: float | None, says: str, **more: Any) -> Any:
        options = {"mostly": mostly, "severity": "info", "description": says, **more}
        return gxe.ExpectColumnValuesToBeBetween(
            column=column, min_value=low, max_value=high, **options
        )

    expectations = [
        gxe.ExpectColumnValuesToNotBeNull(
            column="source_length",
            mostly=mostly,
            severity="info",
            description="rows have the wanted columns",
        )
    ]
    for side in sides:
        column, limit = f"{side}_length", settings.max_characters
        expectations += [
            between(column, 1, None, f"{side}s are not blank"),
            between(column, None, limit, f"{side}s have at most {limit:,} characters"),
        ]
    if screening.task == "translate":
        ratio = settings.max_length_ratio
        says = f"neither side is over {ratio:g} times as long as the other"
        expectations.append(between("length_ratio", 1 / ratio, ratio, says))
    if screening.task == "summarize":
        says = "most summaries are shorter than their sources (are the columns swapped?)"
        expectations.append(between("length_ratio", 1, None, says, mostly=0.5, severity="warning"))
    return [
        *expectations,
        gxe.ExpectColumnProportionOfUniqueValuesToBeBetween(
            column="row_hash",
            min_value=0.5,
            severity="warning",
            description="most rows are not duplicates",
        ),
        between(
            "rejected",
            None,
            0,
            f"at most {settings.max_rejected_share * 100:g}% of rows are rejected",
            severity="critical",
        ),
    ]


def _lasting(result: Any) -> dict[str, Any]:
    """One expectation's result without the ids that differ from run to run."""
    whole = result.to_json_dict()
    expectation = whole["expectation_config"]
    expectation["kwargs"].pop("batch_id", None)
    whole["result"].pop("partial_unexpected_list", None)
    return {
        **{key: expectation[key] for key in ("description", "type", "kwargs", "severity")},
        **{key: whole[key] for key in ("success", "result")},
    }
