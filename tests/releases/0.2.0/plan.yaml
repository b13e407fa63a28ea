goal: Have a task at each stage of a run.
backoff: 20ms
corrections: 1
agent: worker
agents:
  worker:
    command: |
      echo $CONDUCTOR_TASK_ID >> $OUT/launches
      test -n "$CONDUCTOR_FIX" && echo '{"summary": "Done.", "cost_usd": 0.25}'
tasks:
  - id: corrected
    prompt: Fail once.
    check: "true"
  - id: revised
    run: "false"
    alternatives:
      - run: echo revised >> $OUT/launches
  - id: skipped
    run: "false"
    optional: true
  - id: answered
    run: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
  - id: interrupted
    needs: [corrected, skipped]
    run: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
  - id: waiting
    needs: [interrupted, answered, revised]
    run: echo waiting >> $OUT/launches
