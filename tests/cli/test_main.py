import os


def test_a_mistyped_command_gets_the_nearest(lab):
    assert "Did you mean batch?" in lab.run("bach", status=2).stderr


def test_greek_letters_do_not_break_output_in_a_locale_without_them(lab):
    process = lab.start(
        "batch", lab.grid(game={"edition": 2}), "--dry-run", env=os.environ | {"PYTHONIOENCODING": "cp437"}
    )
    output, errors = process.communicate()
    assert (process.returncode, errors, "2 cells ? 2 repetitions" in output) == (0, "", True)
