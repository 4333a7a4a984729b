import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.kafka", "tests.support.tagging"]

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings or touches their home."""
    for name in [name for name in os.environ if name.startswith("SECTORWIRE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SECTORWIRE_HOME", str(tmp_path / "default-home"))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the benchmark data is not beside the checkout")
    return SHARED_DATA
