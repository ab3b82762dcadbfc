"""Bell and McCaffrey's clustered covariance, CR2. Unlike the plain sandwich, it holds with few clusters."""

import numpy as np

from squidtui.analysis.estimates import NotEstimable
from squidtui.analysis.numerics.covariates import Floats, Indices


def covariance(x: Floats, residuals: Floats, cluster: Indices) -> Floats:
    """Give it for the least-squares coefficients of `x`, which has full rank.

    With x = QR, the cluster's Q′(I − QQ′)^−½ is (I − Q′Q)^−½ Q′, so no matrix is larger than x is wide.
    """
    q, r = np.linalg.qr(x)
    order = np.argsort(cluster, kind="stable")
    starts = np.unique(cluster[order], return_index=True)[1]
    q = q[order]
    leverage, axes = np.linalg.eigh(np.add.reduceat(q[:, :, None] * q[:, None, :], starts))
    if leverage.max() > 1 - 1e-9:
        raise NotEstimable("it rests on a single cluster")
    scores = np.einsum("gij,gi->gj", axes, np.add.reduceat(q * residuals[order, None], starts))
    moves = np.linalg.solve(r, np.einsum("gij,gj->ig", axes, scores / np.sqrt(1 - leverage)))
    return np.asarray(moves @ moves.T, float)
