import socket

import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from textmill.errors import UserError
from textmill.orchestration.sweep.runners import check_records_are_in_reach
from textmill.training.cluster.machines import Machine

HERE, THERE = Machine("1", socket.gethostname(), 1, 0), Machine("2", "elsewhere", 1, 0)
OWN_PREFECT, PREFECT = "http://127.0.0.1:4200/api", "http://prefect.invalid/api"
MLFLOW = "http://mlflow.invalid"


@pytest.mark.parametrize(
    ("mlflow", "prefect"),
    [("", PREFECT), ("sqlite:////shared/mlflow.db", PREFECT), (MLFLOW, OWN_PREFECT)],
)
def test_only_other_machines_need_both_servers(monkeypatch, mlflow, prefect):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow)
    with temporary_settings({PREFECT_API_URL: prefect}):
        check_records_are_in_reach([HERE])
        with pytest.raises(UserError, match="Set MLFLOW_TRACKING_URI and PREFECT_API_URL"):
            check_records_are_in_reach([HERE, THERE])
    monkeypatch.setenv("MLFLOW_TRACKING_URI", MLFLOW)
    with temporary_settings({PREFECT_API_URL: PREFECT}):
        check_records_are_in_reach([HERE, THERE])
