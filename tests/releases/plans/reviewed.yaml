goal: Leave all that a morning after leaves.
backoff: 20ms
operator_wait: 0
check: test -e README
accept:
  - The feature is there.
  - {text: The tests are gone., check: test ! -e tests/test_old.py}
agent: worker
critic: judge
agents:
  worker:
    command: |
      echo $CONDUCTOR_TASK_ID >> "$OUT/launches"
      case $CONDUCTOR_TASK_ID in
        feature)
          echo first > feature
          musician note 'Tests need TZ=UTC.'
          musician flag 'I assumed metres.'
          musician followup 'The feature has no manual.'
          musician done 'The feature is in.';;
        careless) rm -f tests/test_old.py; musician done 'That test was obsolete.';;
        later) cp "$CONDUCTOR_PROMPT" "$OUT/prompt"; echo later > later;;
        *) if grep -q 'Say second' "$CONDUCTOR_PROMPT"; then echo second > feature; else echo manual > manual; fi;;
      esac
  judge:
    command: |
      echo judged >> "$OUT/judgements"
      echo '{"criteria": [{"number": 1, "verdict": "met", "evidence": "I saw the feature."}]}'
tasks:
  - {id: feature, prompt: Add the feature.}
  - {id: careless, prompt: Tidy up.}
