"""What an audit log says happened, worked out without podsim: the truth that a replay is held to."""
