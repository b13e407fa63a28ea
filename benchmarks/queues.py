"""Runs a command many times through huey or DBOS, on SQLite, four at a time. Usage: queues.py NAME COUNT COMMAND"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def shell(command):
    subprocess.run(["sh", "-c", command], check=True)
    return True


def through_huey(count, command):
    from huey import SqliteHuey

    huey = SqliteHuey(filename="huey.db", fsync=True)
    task = huey.task()(shell)
    for _ in range(count):
        task(command)
    huey.create_consumer(workers=4, periodic=False, initial_delay=0.01).start()
    while huey.result_count() < count:
        time.sleep(0.01)


def through_dbos(count, command):
    from dbos import DBOS

    DBOS(config={"name": "bench", "system_database_url": "sqlite:///dbos.db", "run_admin_server": False})
    step = DBOS.step()(shell)

    @DBOS.workflow()
    def lane(steps):
        for _ in range(steps):
            step(command)

    DBOS.launch()
    with ThreadPoolExecutor(4) as lanes:
        list(lanes.map(lane, [count // 4] * 4))


if __name__ == "__main__":
    {"huey": through_huey, "dbos": through_dbos}[sys.argv[1]](int(sys.argv[2]), sys.argv[3])
    os._exit(0)  # their shutdown is not what is measured
