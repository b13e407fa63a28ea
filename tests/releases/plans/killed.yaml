goal: Be killed with work underway at each stage.
backoff: 20ms
corrections: 0
relaunches: 0
operator_wait: 0
agent: worker
copy: [.env]
setup: |
  mkdir -p deps
  echo installed > deps/library
  echo generated > generated
  while [ -e "$OUT/hold-setup" ] && [ $CONDUCTOR_TASK_ID = alive ]; do touch "$OUT/setting-up"; sleep 0.02; done
check: test -e deps/library
post_accept: |
  touch "$OUT/accepting"
  until [ -e "$OUT/go" ]; do sleep 0.02; done
  echo $CONDUCTOR_TASK_ID $CONDUCTOR_COMMIT >> "$OUT/accepted"
agents:
  worker:
    command: |
      set -e
      wait_for() { until [ -e "$OUT/$1" ]; do sleep 0.02; done; }
      echo $CONDUCTOR_TASK_ID >> "$OUT/launches"
      case $CONDUCTOR_TASK_ID in
        unsaved)
          if [ -e "$OUT/go" ]; then
            cat data/results deps/library generated .env > "$OUT/found"
            { git log --all --format=%s; git -C "$CONDUCTOR_ROOT" log --all --format=%s; } > "$OUT/history"
            echo finished > finished
          else
            echo committed > committed; git add committed; git commit -qm 'A commit of my own'
            echo staged > staged; git add staged
            echo edited >> README; echo untracked > untracked; rm obsolete
            mkdir data; echo hours of work > data/results
            touch "$OUT/edited"; wait_for go
          fi;;
        alive)
          echo before > before; echo waiting >> "$OUT/alive"; wait_for finish
          grep -q 'Outlive the daemon' "$CONDUCTOR_PROMPT"
          git add before; git commit -qm 'Before the upgrade'
          echo after > after
          musician done 'Lived through the upgrade.';;
      esac
tasks:
  - id: owed
    run: echo owed >> "$OUT/launches"; echo owed > owed
  - id: checking
    needs: owed
    run: echo checking >> "$OUT/launches"; echo checking > checking
    check: |
      echo checking >> "$OUT/checks"
      until [ -e "$OUT/go" ]; do sleep 0.02; done
  - {id: unsaved, prompt: Work until the power fails.}
  - {id: alive, prompt: Outlive the daemon.}
