"""The classifier, topic discovery, misfiles and drift. No I/O.

"The paper" is Athena, by Agrawal, Bayardo and Srikant. The Naive Bayes and C-Evolve here are theirs.
"""
