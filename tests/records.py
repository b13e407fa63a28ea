from conductor.store.files import RunFiles


def records(project):
    """The folder of the run's logs, sessions and backups."""
    return RunFiles(project.db).folder
