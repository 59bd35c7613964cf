"""A request changes only what it names, and a field that Roost does not know is refused by name."""

from dataclasses import fields

import pytest

from roost.model import wire
from roost.model.errors import Invalid
from roost.model.message import Attachment
from roost.model.notification import PushSubscription
from roost.model.requests import SettingsEdit
from roost.model.workspace import Marks, Settings, Workspace
from roost.server.app import bare_app
from roost.server.schema import describe


def test_a_patch_changes_only_what_it_gives(shared_roost):
    def patch(kind, path, body):
        return shared_roost.client.call(kind, "PATCH", path, body)

    patch(
        Workspace, "workspace", {"order": ["a"], "settings": {"retention_days": 90, "show_activity": False}}
    )
    workspace = patch(Workspace, "workspace", {"settings": {"sound": True}})
    assert workspace == Workspace(
        ["a"], settings=Settings(retention_days=90, show_activity=False, sound=True)
    )
    assert patch(Workspace, "workspace", workspace) == workspace  # what was read can be sent back

    session = shared_roost.new("demo")
    patch(Marks, f"sessions/{session}/marks", {"muted": True, "draft": "half"})
    assert patch(Marks, f"sessions/{session}/marks", {"hidden": True}) == Marks(
        session, True, True, 0, "half", 1
    )


def test_every_setting_can_be_changed():
    assert [field.name for field in fields(SettingsEdit)] == [field.name for field in fields(Settings)]


def test_every_route_refuses_an_unknown_field(shared_roost):
    routes = [
        (method.upper(), path.removeprefix("/api/v1/"))
        for path, methods in describe(bare_app())["paths"].items()
        for method in methods
        if method != "get" and not path.endswith("/attachments")
    ]
    assert ("POST", "sessions") in routes
    for method, path in routes:
        with pytest.raises(Invalid, match="Unknown field: work_tree"):
            shared_roost.client.request(method, path.replace("{", "").replace("}", ""), {"work_tree": True})


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"sound": True}, "sound"),
        ({"settings": {"sound": False, "suond": True}}, "settings.suond"),
        ({"presets": [{"name": "a", "provider": "demo", "cwd": "/", "arg": []}]}, "presets.0.arg"),
    ],
)
def test_an_unknown_field_is_named_at_any_depth_and_nothing_changes(shared_roost, body, named):
    before = shared_roost.client.request("GET", "workspace")
    with pytest.raises(Invalid, match=f"Unknown field: {named}"):
        shared_roost.client.request("PATCH", "workspace", {"split": ["x"], **body})
    assert shared_roost.client.request("GET", "workspace") == before


def test_an_uploaded_json_file_is_no_request(shared_roost):
    path = f"sessions/{shared_roost.new('demo')}/attachments"
    assert shared_roost.client.call(Attachment, "POST", path, b'{"any": 1}', name="a.json").size == 10


def test_stored_data_of_a_later_version_still_loads():
    assert wire.decode('{"new": 1, "settings": {"sound": true, "newer": 2}}', Workspace).settings.sound


def test_all_that_a_browser_puts_in_a_push_subscription_is_known():
    assert {field.name for field in fields(PushSubscription)} == {"endpoint", "expirationTime", "keys"}


def test_the_api_document_closes_requests_and_leaves_answers_open():
    schemas = describe(bare_app())["components"]["schemas"]
    closed = {name for name, schema in schemas.items() if schema.get("additionalProperties") is False}
    assert {"NewSession", "SettingsEdit"} <= closed and not {"Session", "Settings"} & closed
