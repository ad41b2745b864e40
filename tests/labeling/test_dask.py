import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

from iserca import Labeler


def test_a_classifier_labels_partitioned_parquet_on_a_cluster(blobs, ask, tmp_path):
    X, y = blobs(300, 300, 300)
    labeler = Labeler(X[:300])
    ask(labeler, y, 15)
    classifier, columns = labeler.classifier(), list("abcdef")
    for part, rows in enumerate(np.split(X, [200, 200, 650])):  # one partition is empty
        pd.DataFrame(rows, columns=columns).to_parquet(tmp_path / f"part-{part}.parquet")

    def label(part):
        keys, confidence, _ = classifier.predict(part[columns])
        return part.assign(key=keys, confidence=confidence)

    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
    )
    with cluster, Client(cluster):
        parts = dd.read_parquet(sorted(tmp_path.glob("*.parquet")))
        labeled = parts.map_partitions(label).compute()

    keys, confidence, _ = classifier.predict(X)
    assert parts.npartitions == 4
    assert np.array_equal(labeled["key"], keys)
    assert np.allclose(labeled["confidence"], confidence, atol=1e-3)
    assert len(set(zip(y, keys, strict=True))) == len(set(keys)) == 3
