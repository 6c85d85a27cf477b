"""SQL functions for what people ask of tables and DuckDB lacks."""

from tallystick.tables.sql.tree import Node, function_name, walk

# The p-value is the tail of Student's t, which for r is the incomplete beta function at 1 - r².
# Its continued fraction (DLMF 8.17.22) is summed from the last term back.
MACROS = """
CREATE TEMP MACRO _beta_fraction(a, b, x) AS
    exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * ln(x) + b * ln(1 - x)) / a / list_reduce(
        list_transform(range(2000, 0, -1), lambda k: if(
            k % 2 = 0,
            (k // 2) * (b - k // 2) * x / ((a + k - 1) * (a + k)),
            -(a + k // 2) * (a + b + k // 2) * x / ((a + k - 1) * (a + k))
        )),
        lambda rest, term: 1 + term / rest,
        1::DOUBLE
    );
CREATE TEMP MACRO _beta(a, b, x) AS CASE
    WHEN isnan(x) OR a <= 0 THEN NULL
    WHEN x <= 0 THEN 0
    WHEN x >= 1 THEN 1
    WHEN x < (a + 1) / (a + b + 2) THEN _beta_fraction(a, b, x)
    ELSE 1 - _beta_fraction(b, a, 1 - x)
END;
CREATE TEMP MACRO corr_p_value(x, y) AS list_transform(
    [{n: regr_count(x, y)::DOUBLE, r: corr(x, y)}],
    lambda s: _beta((s.n - 2) / 2, 0.5::DOUBLE, 1 - s.r * s.r)
)[1];
"""


def is_needed(query: Node) -> bool:
    return any(function_name(node) == "corr_p_value" for node in walk(query))
