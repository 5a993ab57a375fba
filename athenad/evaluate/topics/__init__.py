"""The paper's experiments on digests and partitions, beside the usual clustering methods, and file-rest."""

from athenad.evaluate.topics.digests import digest_experiment
from athenad.evaluate.topics.file_rest import file_rest_experiment
from athenad.evaluate.topics.partitions import partition_experiment

__all__ = ["digest_experiment", "file_rest_experiment", "partition_experiment"]
