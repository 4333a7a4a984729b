import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.pages import DATA

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.kafka", "tests.support.tagging"]


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings or touches their home."""
    for name in [name for name in os.environ if name.startswith("SECTORWIRE_")]:
        if name != "SECTORWIRE_COMPILED":
            monkeypatch.delenv(name)
    monkeypatch.setenv("SECTORWIRE_HOME", str(tmp_path / "default-home"))


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip("the benchmark data is not beside the checkout")
    return DATA


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI a test that asks for the benchmark data must run, if the data is there."""
    report = yield
    if report.skipped and os.environ.get("CI") and "shared_data" in item.fixturenames and DATA.is_dir():
        report.outcome, report.longrepr = "failed", f"skipped although the data is there: {report.longrepr}"
    return report
