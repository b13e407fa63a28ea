goal: End with a last check that fails, and no repair left.
backoff: 20ms
operator_wait: 0
check: test ! -e bug
check_at: end
agent: worker
agents:
  worker:
    command: |
      echo $CONDUCTOR_TASK_ID >> "$OUT/launches"
      echo $CONDUCTOR_TASK_ID > $CONDUCTOR_TASK_ID
      echo bug > bug
tasks:
  - {id: feature, prompt: Add the feature.}
