"""Rules about the source as a whole."""

import graphlib
import re

import grimp

from tests.rig.roost import CHECKOUT

SOURCE = CHECKOUT / "src/roost"
OTHER_DATABASES = {"providers/opencode/store.py", "system/health.py"}
"""These read OpenCode's database, and probe what this SQLite can do."""


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions, and those for type checking only, count too."""
    graph = grimp.build_graph("roost", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules) > 100


def test_sql_is_only_in_the_store():
    sql = re.compile(r"\.(_?where|execute(many|script)?)\(|\b(SELECT .* FROM|INSERT INTO|DELETE FROM)\b")
    found = {str(path.relative_to(SOURCE)) for path in SOURCE.rglob("*.py") if sql.search(path.read_text())}
    assert {name for name in found if not name.startswith("store/")} <= OTHER_DATABASES
    assert "store/sessions.py" in found
