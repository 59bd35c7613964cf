"""Rules about the source as a whole."""

import re

from tests.rig.roost import CHECKOUT

SOURCE = CHECKOUT / "src/roost"
OTHER_DATABASES = {"providers/opencode/store.py", "system/health.py"}
"""These read OpenCode's database, and probe what this SQLite can do."""


def test_sql_is_only_in_the_store():
    sql = re.compile(r"\.(_?where|execute(many|script)?)\(|\b(SELECT .* FROM|INSERT INTO|DELETE FROM)\b")
    found = {str(path.relative_to(SOURCE)) for path in SOURCE.rglob("*.py") if sql.search(path.read_text())}
    assert {name for name in found if not name.startswith("store/")} <= OTHER_DATABASES
    assert "store/sessions.py" in found
