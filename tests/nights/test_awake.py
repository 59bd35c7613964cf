"""Keeping the machine awake, with a stand-in for `systemd-inhibit` that notes its arguments."""

from tests.rig.waiting import has_ended, until

STAND_IN = """#!/bin/sh
case "$3" in *sleep*) echo "Access denied" >&2; exit 1; esac
echo "$$ $3" >> "$HOME/inhibited"
shift 3
exec "$@"
"""


def test_sleep_is_held_off_while_an_agent_works_and_never_after_the_daemon(stopped_roost):
    roost, log = stopped_roost, stopped_roost.user_home / "inhibited"
    (program := roost.user_home / "systemd-inhibit").write_text(STAND_IN)
    program.chmod(0o755)
    roost.env["PATH"] = f"{roost.user_home}:{roost.env['PATH']}"

    def holders():
        lines = log.read_text().splitlines() if log.exists() else []
        return [what for pid, what in map(str.split, lines) if not has_ended(int(pid))]

    session = roost.start().new("demo")
    assert not holders()
    for wanted in (True, False, True):
        roost.client.request("PATCH", "workspace", {"settings": {"keep_awake": wanted}})
        roost.client.send(session, f"hold {roost.work / 'gate'}")
        until(lambda wanted=wanted: holders() == ["--what=idle"] * wanted)
    roost.kill()
    until(lambda: not holders())

    program.write_text("#!/bin/sh\necho No bus >&2; exit 1")
    roost.start()
    env = {"env": {"PATH": ""}}
    until(lambda: "awake (No bus)" in roost.client.request("POST", "doctor", env).decode())
