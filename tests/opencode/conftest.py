from tests.contract.further import run, shared_run  # noqa: F401
