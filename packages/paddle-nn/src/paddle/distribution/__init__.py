"""Probability distributions, transforms of them, and the divergences between them."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.distribution.bernoulli import *
from paddle.distribution.beta import *
from paddle.distribution.binomial import *
from paddle.distribution.categorical import *
from paddle.distribution.cauchy import *
from paddle.distribution.chi2 import *
from paddle.distribution.continuous_bernoulli import *
from paddle.distribution.dirichlet import *
from paddle.distribution.distribution import *
from paddle.distribution.exponential import *
from paddle.distribution.exponential_family import *
from paddle.distribution.gamma import *
from paddle.distribution.geometric import *
from paddle.distribution.gumbel import *
from paddle.distribution.independent import *
from paddle.distribution.kl import *
from paddle.distribution.laplace import *
from paddle.distribution.lkj_cholesky import *
from paddle.distribution.lognormal import *
from paddle.distribution.multinomial import *
from paddle.distribution.multivariate_normal import *
from paddle.distribution.normal import *
from paddle.distribution.poisson import *
from paddle.distribution.student_t import *
from paddle.distribution.transform import *
from paddle.distribution.transformed_distribution import *
from paddle.distribution.uniform import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
