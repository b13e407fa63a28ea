goal: Have work that landed in each way, and work that waits for each reason.
jobs: 8
backoff: 20ms
corrections: 0
operator_wait: never
budget_usd: 1
agent: worker
repetiteur: planner
agents:
  worker:
    command: |
      wait_for() { until [ -e "$OUT/$1" ]; do sleep 0.02; done; }
      echo $CONDUCTOR_TASK_ID >> "$OUT/launches"
      case $CONDUCTOR_TASK_ID in
        left) wait_for right-began; echo left > README;;
        right)
          if grep -q '^<<<<<<<' README; then
            cp README "$OUT/conflict"; wait_for go; printf 'left\nright\n' > README
          else
            touch "$OUT/right-began"; wait_for left-landed; echo right > README; echo beside > beside
          fi;;
        asked) if grep -q 'Take the stairs'; then mv draft asked; else echo draft > draft; exit 1; fi;;
        replanned) grep -q 'Build on the groundwork' && cp groundwork replanned;;
        groundwork) wait_for go; echo groundwork > groundwork;;
        costly) wait_for spend; echo costly > costly; echo '{"summary": "Spent it all.", "cost_usd": 1.25}';;
        told) grep -q 'Mind the gap' && echo heard > told;;
      esac
  planner:
    command: |
      echo $CONDUCTOR_TASK_ID >> "$OUT/consultations"
      case $CONDUCTOR_TASK_ID in
        replanned) echo '{"verdict": "revise", "summary": "Lay the groundwork first.",
          "add": [{"id": "groundwork", "prompt": "Lay the groundwork."}],
          "revise": [{"id": "replanned", "prompt": "Build on the groundwork.", "needs": ["groundwork"]}]}';;
        disputed) echo '{"verdict": "revise", "summary": "The check names the wrong file.",
          "revise": [{"id": "disputed", "check": "test -e disputed"}]}';;
        *) echo '{"verdict": "escalate", "summary": "Only the operator can tell."}';;
      esac
tasks:
  - id: forced
    run: echo forced >> "$OUT/launches"; echo forced > forced
    check: "false"
  - id: verified
    needs: forced
    run: echo verified >> "$OUT/launches"; echo verified > verified; echo The verified task spoke.
    check: test -e verified
  - id: unverified
    needs: forced
    run: echo unverified >> "$OUT/launches"; echo unverified > unverified
  - id: redone
    needs: forced
    run: echo redone >> "$OUT/launches"; echo attempt $(grep -c redone "$OUT/launches") > redone
    check: test -e redone
  - {id: left, needs: forced, prompt: Rewrite the README.}
  - {id: right, needs: forced, prompt: Rewrite the README in another way.}
  - {id: asked, needs: forced, prompt: Get to the top floor.}
  - {id: replanned, needs: forced, prompt: Build on nothing.}
  - id: disputed
    needs: forced
    run: echo disputed >> "$OUT/launches"; echo disputed > disputed
    check: test -e another-file
  - {id: costly, needs: forced, prompt: Spend the budget.}
  - {id: told, needs: costly, prompt: Wait for the operator's words.}
