"""A pipeline's champion, as an alias in MLflow's model registry, and who held it before."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from textmill.errors import UserError
from textmill.files import write_json
from textmill.tracking.record import WEIGHTS, provenance_of
from textmill.tracking.store import Store, all_pages, user_name

ALIAS = "champion"
_CHANGE = "champion."  # and the time: a tag on the version that took the alias
_ROLLED_BACK = "rolled_back"

Action = Literal["promoted by the gate", "promoted by hand", "rolled back to"]


@dataclass(frozen=True)
class Change:
    time: str
    action: Action
    version: int
    run: str
    by: str
    reason: str


class Registry:
    def __init__(self, store: Store, pipeline: str) -> None:
        self.store = store
        self.client = store.client
        self.pipeline = pipeline
        self.name = f"{store.name}.{pipeline}"

    def versions(self) -> list[ModelVersion]:
        search = partial(self.client.search_model_versions, f"name = '{self.name}'")
        return sorted(all_pages(search), key=lambda version: int(version.version))

    def champion(self) -> ModelVersion | None:
        try:
            number = self.client.get_registered_model(self.name).aliases.get(ALIAS)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None
        return self.client.get_model_version(self.name, number) if number else None

    def champion_run(self) -> Run | None:
        champion = self.champion()
        return self.client.get_run(champion.run_id) if champion else None

    def history(self) -> list[Change]:
        tags = (tag for version in self.versions() for tag in version.tags.items())
        return [Change(**json.loads(v)) for key, v in sorted(tags) if key.startswith(_CHANGE)]

    def promote(self, run: Run, action: Action, reason: str) -> Change:
        run_id = run.info.run_id
        data_files = provenance_of(self.store, run).data_files
        write_json(self.store.project.pins / f"{run_id}.json", data_files)
        version = next((v for v in self.versions() if v.run_id == run_id), None)
        if version is None:
            try:
                self.client.create_registered_model(self.name)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":
                    raise
            version = self.client.create_model_version(self.name, f"runs:/{run_id}/model", run_id)
        return self._crown(version, action, reason)

    def roll_back(self, reason: str) -> Change:
        """Give the alias back to the last champion before this one that was not rolled back."""
        champion = self.champion()
        if champion is None:
            raise UserError(f"{self.pipeline} has no champion to roll back.")
        others = {
            int(version.version): version
            for version in self.versions()
            if version.run_id != champion.run_id and _ROLLED_BACK not in version.tags
        }
        earlier = [others[change.version] for change in self.history() if change.version in others]
        if not earlier:
            raise UserError(
                f"{self.pipeline} has no earlier champion. Choose a run with `textmill promote "
                f"{self.pipeline} --run RUN`."
            )
        self.client.set_model_version_tag(self.name, champion.version, _ROLLED_BACK, "true")
        return self._crown(earlier[-1], "rolled back to", reason)

    def was_rolled_back(self, run: Run) -> bool:
        """By its weights, so that new test rows or a new run do not bring a model back."""
        champion = self.champion_run()
        for version in self.versions():
            if _ROLLED_BACK in version.tags:
                rejected = self.client.get_run(version.run_id)
                if rejected.data.tags[WEIGHTS] != run.data.tags[WEIGHTS]:
                    continue
                # Where the champion has these weights too, it was the decoding that was rejected.
                in_use = champion and champion.data.tags[WEIGHTS] == run.data.tags[WEIGHTS]
                if not in_use or decoding_of(rejected) == decoding_of(run):
                    return True
        return False

    def _crown(self, version: ModelVersion, action: Action, reason: str) -> Change:
        now = datetime.now(UTC)
        change = Change(
            time=now.isoformat(timespec="seconds"),
            action=action,
            version=int(version.version),
            run=self.client.get_run(version.run_id).info.run_name,
            by=user_name(),
            reason=reason[:1000],
        )
        number = str(version.version)
        if _ROLLED_BACK in version.tags:
            self.client.delete_model_version_tag(self.name, number, _ROLLED_BACK)
        entry = json.dumps(asdict(change), ensure_ascii=False)
        self.client.set_model_version_tag(
            self.name, number, f"{_CHANGE}{now:%Y%m%dT%H%M%S.%f}", entry
        )
        self.client.set_registered_model_alias(self.name, ALIAS, number)
        return change


def decoding_of(run: Run) -> dict[str, str]:
    return {key: value for key, value in run.data.params.items() if key.startswith("decode.")}
