"""Usage over a link."""

import json

import pytest

from tests.history.transcripts import Transcript, found
from tests.machines.pair import linked

pytestmark = pytest.mark.slow


def test_a_machine_out_of_reach_keeps_its_figures_and_is_named(tmp_path):
    def use(roost, output):
        transcript = Transcript().user("Hi").reply("Hello", id=f"m{output}", usage={"output_tokens": output})
        transcript.place(roost)
        found(roost, transcript, lambda session: session.usage)

    def report():
        done = pair.near.run("usage", "--json")
        return [
            row["output_tokens"] for row in json.loads(done.stdout)
        ], "box has not answered" in done.stderr

    with linked("nats", tmp_path) as pair:
        use(pair.near, 1)
        use(pair.far, 20)
        assert report() == ([21], False)
        pair.cut()
        use(pair.far, 300)
        pair.near.kill()
        pair.near.start()
        assert report() == ([21], True)
        pair.mend()
        assert report() == ([321], False)
