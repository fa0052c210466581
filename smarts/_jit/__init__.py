"""numba support, and the optimizations. Nothing about learning is in here.

Compiled code cannot allocate arrays, checks no bounds, and does not notice Ctrl+C.
"""

from smarts._jit.decorators import create_switch as create_switch
from smarts._jit.decorators import inlined as inlined
from smarts._jit.decorators import with_methods as with_methods
from smarts._jit.dispatcher import compiled as compiled
from smarts._jit.distributions import Distribution as Distribution
from smarts._jit.distributions import SoftmaxDistribution as SoftmaxDistribution
from smarts._jit.distributions import UniformDistribution as UniformDistribution
from smarts._jit.distributions import WeightedDistribution as WeightedDistribution
from smarts._jit.matrices import as_matrix_like as as_matrix_like
from smarts._jit.random import RngState as RngState
from smarts._jit.random import create_rng as create_rng
from smarts._jit.random import draw_integer as draw_integer
from smarts._jit.random import draw_normal as draw_normal
from smarts._jit.random import draw_uniform as draw_uniform
from smarts._jit.random import fill_uniform as fill_uniform
from smarts._jit.random import generate_seed as generate_seed
from smarts._jit.records import Floats as Floats
from smarts._jit.records import Integers as Integers
from smarts._jit.records import Records as Records
from smarts._jit.records import Struct as Struct
from smarts._jit.records import concatenate_aligned as concatenate_aligned
from smarts._jit.records import copy_arrays as copy_arrays
from smarts._jit.records import count_bytes as count_bytes
from smarts._jit.records import extend_array as extend_array
from smarts._jit.records import field as field
from smarts._jit.vectors import Matrix as Matrix
from smarts._jit.vectors import Vector as Vector
from smarts._jit.vectors import as_matrix as as_matrix
from smarts._jit.vectors import as_vector as as_vector
from smarts._jit.vectors import clip_below as clip_below
from smarts._jit.vectors import clip_magnitude as clip_magnitude
from smarts._jit.vectors import copy_vector_into as copy_vector_into
from smarts._jit.vectors import create_weight_array as create_weight_array
from smarts._jit.vectors import get_matrix_column as get_matrix_column
from smarts._jit.vectors import mask_values as mask_values
from smarts._jit.vectors import slice_rows as slice_rows
