"""What 0.1.0 told apart by its words is told apart by columns once its database is brought up to date."""

from pathlib import Path

from tests.releases import recording


def test_the_operators_words_conflicts_and_added_tasks_are_recognised(project):
    recording.restore(project, Path(__file__).parents[1] / "releases/0.1.0/paused")
    said = project.column("SELECT id FROM orchestration_messages WHERE message LIKE 'The operator says: %'")
    project.conductor("status")
    assert said and project.column("SELECT message_id FROM message_kinds WHERE kind = 'operator'") == said
    assert set(project.column("SELECT cause FROM failures WHERE name = 'MergeConflict'")) == {"collision"}
    assert project.column("SELECT added_for FROM definitions WHERE added_for IS NOT NULL") == ["replanned"]
