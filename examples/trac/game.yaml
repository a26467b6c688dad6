name: trac
summary: Trac 1.6, an issue tracker and wiki, with a project whose tickets follow the seed.
viewport: [1100, 1000]
entry: /
score_range: [0, 1]
start_time: 2026-03-02T09:00:00Z
load_timeout: 120
server:
  command: [python, server.py, "{port}"]
  requirements: ["trac==1.6", "setuptools<80"]
  private: [/admin/]
judge: judge.py
varies_by_seed: true
tasks:
  file-ticket:
    goal: >-
      File a defect with the summary "Export drops the last row", of priority critical, in the
      component reports. Then stop.
    solution: solutions.py
  close-ticket:
    goal: Close the ticket "Login forgets the user name" as a duplicate. Then stop.
    solution: solutions.py
  comment:
    goal: Add the comment "Seen again on staging." to the ticket "Search ignores accents". Then stop.
    solution: solutions.py
  reassign:
    goal: Reassign the ticket "Invoice total is rounded twice" to robin. Then stop.
    solution: solutions.py
  raise-priority:
    goal: Make the ticket "Backup stops at midnight" a blocker. Then stop.
    solution: solutions.py
  postpone:
    goal: Move the ticket "Chart legend covers the data" to the milestone Winter. Then stop.
    solution: solutions.py
  write-wiki:
    goal: Create the wiki page ReleaseChecklist with the text "Tag, build, announce." Then stop.
    solution: solutions.py
  add-milestone:
    goal: Add a milestone named Harvest to the roadmap. Then stop.
    solution: solutions.py
  count-open:
    goal: How many open tickets does the component billing have? Stop with the number as your answer.
    solution: solutions.py
  find-reporter:
    goal: >-
      Who reported the ticket "Reset link expires too soon"? Stop with the user name as your answer.
    solution: solutions.py
