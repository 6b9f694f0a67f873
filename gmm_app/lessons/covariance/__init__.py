"""The figures of the lesson on covariance types."""
