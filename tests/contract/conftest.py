import pytest

pytest.register_assert_rewrite("tests.contract.scenarios", "tests.contract.run")
