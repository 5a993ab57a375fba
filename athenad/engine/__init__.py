"""One pass, the learner, the loop and the lock."""
