include:
  - local: <% .GitLabJobs %>

# Otherwise a new commit can cancel a run that waits for its turn.
workflow:
  auto_cancel:
    on_new_commit: none
