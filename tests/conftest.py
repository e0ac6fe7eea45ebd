import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail a test that is skipped for any other reason than unset LONGTAKE_TEST_DATA",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        excused = "LONGTAKE_TEST_DATA" in str(report.longrepr) and not os.environ.get("LONGTAKE_TEST_DATA")
        report.outcome = "skipped" if excused else "failed"
    return report
