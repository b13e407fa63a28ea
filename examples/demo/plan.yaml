# A plan of shell commands that really fail. `scripts/demo` runs it in a scratch repository.
name: demo
workspace: worktree
goal: Publish a report on the words in a score's programme notes.
check: python3 check.py          # must pass on the merged tree for any task to land
protect: [check.py]
backoff: 500ms
operator_wait: 0

agent: editor                    # only the morning's revision needs one
agents:
  editor: {command: python3 editor.py}

fixes:
  - match: "build/words.txt: (No such file|Directory nonexistent)"
    fix: The build folder was missing, and has been made.
    run: mkdir -p build

tasks:
  - id: words
    title: Split the notes into words
    # Fails until the rule above has made the folder.
    run: sleep 2 && tr -cs 'A-Za-z' '\n' < notes.txt > build/words.txt
    check: test -s build/words.txt

  - id: tempo
    title: Work out the tempo table
    # Slow enough for the demo to kill it halfway. The next session carries on from the files that it left.
    run: python3 tempo.py
    check: test "$(wc -l < tempo.csv)" -eq 8

  - id: count
    title: Count the words
    needs: [words]
    # No correction can help, since this flag does not exist. The Repetiteur takes the alternative.
    run: sleep 1 && sort --by-frequency build/words.txt > counts.txt
    alternatives:
      - run: sleep 1 && sort build/words.txt | uniq -c | sort -rn > counts.txt
    check: grep -q orchestra counts.txt

  - id: report
    title: Write the report
    needs: [count, tempo]
    run: sleep 2 && { echo '# Report'; head -n 5 counts.txt; cat tempo.csv; } > REPORT.md
    check: grep -q allegro REPORT.md
