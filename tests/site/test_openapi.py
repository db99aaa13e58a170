import io
import subprocess
import sys

from django.core.management import call_command

from annotator.projects.tokens import new_token
from tests.site.everything import Everything


def test_the_schema_is_valid_and_describes_every_view():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(schema := io.StringIO()))
    assert "/api/projects/{slug}/labeling/next/" in schema.getvalue()


def test_no_input_that_schemathesis_makes_up_gets_a_server_error(transactional_db, live_server, tmp_path):
    everything = Everything()
    member, things = everything.people["holder"].member, everything.things
    member.roles = ["annotator", "meta", "expert", "admin"]
    member.save()
    # Real ids, or nearly every request would end at a 404.
    config = '[parameters]\n"path.slug" = "flood"\n"path.version" = "v1"\n'
    for part, thing in {
        "/api/labeling/": "labeling",
        "/api/review/": "review",
        "/api/linking/": "linking",
        "/jobs/": "job",
        "/imports/": "import",
    }.items():
        config += f'[[operations]]\ninclude-path-regex = "{part}"\nparameters = {{ "path.id" = {things[thing]} }}\n'
    (tmp_path / "schemathesis.toml").write_text(config)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/schema/"]
    command += ["--header", f"Authorization: Token {new_token(member.user)}", "--checks", "not_a_server_error"]
    command += ["--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1", "--request-timeout", "120"]
    command += ["--suppress-health-check", "all", "--exclude-path-regex", "/undo/"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    assert member.assignments.exclude(state="leased").exists(), "no request got as far as storing anything"
