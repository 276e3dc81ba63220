"""Today's data beside the champion's, so that a broken export stops before training."""

import logging
import shutil

from textmill.data.drift import find_drift
from textmill.data.profile import Profile
from textmill.errors import UserError
from textmill.tracking.registry import Registry
from textmill.tracking.store import Store

FINDINGS = "textmill.data_findings"  # a tag: how the data differed, as a JSON list

log = logging.getLogger(__name__)


def check_against_champion(store: Store, pipeline: str, accept: bool) -> list[str]:
    """Returns what differs, unless the difference stops the run."""
    champion = Registry(store, pipeline).champion_run()
    if champion is None:
        return []
    today = store.project.artifacts(pipeline).profile
    now = Profile.model_validate_json(today.read_bytes())
    before = Profile.model_validate_json(store.artifact(champion, "data/profile.json").read_bytes())
    findings = find_drift(before, now)
    if stops := [finding.message for finding in findings if finding.stops]:
        # What was accepted holds for as long as this champion does, whatever the gate then says.
        accepted = store.project.state / "accepted" / f"{champion.info.run_id}.json"
        if accept:
            accepted.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(today, accepted)
        if not accepted.exists() or any(
            finding.stops
            for finding in find_drift(Profile.model_validate_json(accepted.read_bytes()), now)
        ):
            raise UserError(
                f"The data is unlike the champion's, so nothing was trained. {' '.join(stops)} "
                f"If that is intended, run `textmill retrain {pipeline} --accept-data`."
            )
    for finding in findings:
        log.warning("%s: %s", pipeline, finding.message)
    return [finding.message for finding in findings]
