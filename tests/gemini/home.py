import json


def change_settings(roost, **sections):
    path = roost.user_home / ".gemini/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | sections))
