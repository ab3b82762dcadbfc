"""A framing's template is a stranger's program: it ends soon, or is refused."""

import sqlite3
import tracemalloc
from contextlib import closing

import pytest
from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from squidtui_engine.framings import FramingError, render_framing
from tests.support.page import undrawn_report

HUGE = 10**9
LOOPS = "{% for a in range(9999) %}{% for b in range(9999) %}{% for c in range(9999) %}" + "{% endfor %}" * 3
LONG = "{% set s = 'x' * 50000 %}"


def doubling(start, step):
    loop = f"{{% for _ in range(99) %}}{{% set n.v = {step} %}}{{% endfor %}}"
    return f"{{% set n = namespace(v={start}) %}}{loop}{{{{ n }}}}"


EXPRESSIONS = [
    *(f"'x' * {HUGE}", f"{HUGE} * [1]", "9 ** (9 ** 9)", "[[[s] * 999] * 999] * 999"),
    *(f"'%{HUGE}d' % 1", f"'%.{HUGE}f' % 1", f"'%*d' % ({HUGE}, 1)", f"'%(a(b)){HUGE}d' % {{'a(b)': 1}}"),
    *("('%(a)s' * 9999) % {'a': s}", f"'%{HUGE}d' | format(1)", f"'%{HUGE}d' is odd"),
    *(f"'{{:{HUGE}}}'.format(1)", "'{:{}{}}'.format(1, 99999, 9999)", "('{0}' * 9999).format(s)"),
    *(f"'{{a:{HUGE}}}'.format_map({{'a': 1}})", f"('{{:{HUGE}}}' | safe).format(1)"),
    *(f"'x'.{name}({HUGE})" for name in ("center", "ljust", "rjust", "zfill", "encode().center")),
    *(f"'\t'.expandtabs({HUGE})", f"(1).to_bytes({HUGE}, 'big')", "s.translate({120: s})"),
    *("s.join(s)", "s.join(range(999) | map('string'))", "s.replace('', s)", "s | replace('x', new=s)"),
    *(f"'x' | center({HUGE})", f"'x' | indent(width={HUGE})", "('\n' * 9999) | indent(s, blank=true)"),
    *("s | join(s)", "range(999) | map('string') | join(d=s)", f"['x'] | map('center', {HUGE}) | list"),
    *(f"[1] | batch({HUGE}, 0) | list", f"[1] | slice({HUGE}) | list", f"1 | round(-{HUGE})"),
    *(f"[[1]] | tojson({HUGE})", "('x ' * 9999) | wordwrap(1, wrapstring=s)", f"lipsum({HUGE})"),
    *("('a.com ' * 9999) | urlize(target=s)", "(')' * 50000 ~ 'x)') | urlize", "s.encode('punycode')"),
]
ENDLESS = [
    LOOPS,
    "{% for a in range(9999) %}{% for b in range(9999) if false %}{% endfor %}{% endfor %}",
    LONG + "{% for a in s %}{% for b in s %}{% endfor %}{% endfor %}",
    "{% for a in range(9999) %}" + "x" * 40000 + "{% endfor %}",
    "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
    "{% for a in [1, 2] recursive %}{% if loop.depth < 60 %}{{ loop([1, 2]) }}{% endif %}{% endfor %}",
    "{% block b %}{{ self.b() }}{% endblock %}",
    f"{{% filter center({HUGE}) %}}x{{% endfilter %}}",
    *(doubling("'x'", step) for step in ("n.v ~ n.v", "n.v + n.v", "[n.v, n.v]", "{1: n.v, 2: n.v}", "n")),
    doubling("3", "n.v * n.v"),
    doubling("'\"'", "n.v | tojson"),
]
SANE = [
    "  Plain text, 한국어 and 100% {braces}.\n\n",
    "x" * 50000,
    "{{ turns }} turns{% if forfeit_allowed %}, or leave{% elif nothing is defined %}?{% else %}.{% endif %}",
    "{{ '%5.1f%% of %s' % (12.5, 'it') }} {{ '%(a)d' % {'a': 10**9} }} {{ '%03d' | format(turns) }}",
    "{{ '{:,} {x:>{w}}'.format(start_score * 10**9, x='a', w=4) }} {{ '{a}'.format_map({'a': 1}) }}",
    "{{ '=' * 40 }} {{ 2 ** 10 }} {{ -2 ** 2 }} "
    "{{ 0.85 ** turns | round(3) }} {{ 7 // 2 }} {{ 7 % 2 - 1 / 4 }}",
    "{% for n in range(1, turns + 1) if n is odd %}{{ loop.index }}/{{ loop.length }}"
    "{{ loop.cycle('a', 'b') }}"
    "{{ ', ' if not loop.last }}{% else %}none{% endfor %}",
    "{% for a in range(100) %}{% for b in range(100) %}{{ (a * b) % 10 }}{% endfor %}{% endfor %}",
    "{% set n = namespace(t='') %}{% for i in range(200) %}"
    "{% set n.t = n.t ~ 'Turn ' ~ i %}{% endfor %}{{ n.t }}",
    "{% macro m(n, end='!') %}{{ n }}{{ m(n - 1) if n else end }}{{ varargs }}{% endmacro %}{{ m(60) }}",
    "{% macro box() %}[{{ caller(1) }}]{% endmacro %}{% call(x) box() %}{{ x }}{% endcall %}",
    "{% filter upper | center(20) %}a{% endfilter %}{% set t | trim %} b {% endset %}{{ t }}",
    "{% set a, b = 1, 2 %}{% with c = [a, b] %}{{ c[0] }}{{ c[::-1] }}{{ 'abc'[1:] }}{% endwith %}",
    "{% for k, v in {'b': 1, 'a': 2} | dictsort %}{{ k ~ v }}{% endfor %}{{ {'a': 1}.items() | list }}",
    "{{ range(5) | map('string') | join(', ') }} {{ '-'.join(['a', 'b'] | reverse) }} {{ range(5) | sum }}",
    "{{ [{'a': 1}] | join(attribute='a') }}{{ [{'a': 1}] | groupby('a') }}"
    "{{ [{'a': 1}] | tojson(indent=2) }}",
    "{{ ('word ' * 5000) | wordwrap(60) | indent(2) | replace('word', 'w') | truncate(9000) | title }}",
    "{{ nothing | default('d') }}{{ 1 < turns <= 99 and 'a' in 'abc' }}{{ range(7) | batch(3, 0) | list }}",
    "{% autoescape true %}<b>{{ '<' ~ turns }}{{ '<' | safe }}</b>{% endautoescape %}"
    "{% raw %}{{ x }}{% endraw %}",
    "{% for a in [[1, [2]], 3] recursive %}{{ loop(a) if a is iterable else a }}{% endfor %}",
    "{% block b %}x{% endblock %}{{ self.b() }}{% set j = joiner() %}{{ j() }}{{ j() }}{{ dict(a=1).a }}",
    "{{ 'a b'.split() }}{{ ' a'.strip().replace('a', 'b').zfill(3) }}{{ ''.maketrans('a', 'b') }}{# note #}",
]


@pytest.mark.parametrize("template", ENDLESS, ids=lambda template: template.removeprefix(LONG)[:70])
@pytest.mark.slow
def test_an_endless_template_is_refused(template):
    with pytest.raises(FramingError, match="Make it simpler"):
        render_framing(template, 15, 0, True)


def test_a_large_value_is_refused_before_it_is_made():
    tracemalloc.start()
    try:
        for expression in EXPRESSIONS:
            with pytest.raises(FramingError, match="Make it simpler"):
                render_framing(f"{LONG}{{{{ {expression} }}}}", 16, 0, True)
            assert tracemalloc.get_traced_memory()[1] < 20_000_000, expression
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("template", SANE, ids=lambda template: template[:70])
def test_a_sane_template_renders_as_jinja_alone_renders_it(template):
    plain = ImmutableSandboxedEnvironment(undefined=StrictUndefined).from_string(template)
    expected = plain.render(turns=15, start_score=30, forfeit_allowed=False).strip()
    assert render_framing(template, 15, 30, False) == expected


def test_the_refusal_names_the_file(lab):
    (lab.folder / "fine.j2").write_text("Fine.")
    (lab.folder / "loops.j2").write_text(LOOPS)
    grid = lab.grid(framings={"survival": ["fine.j2", "loops.j2"]})
    assert "framings.survival (loops.j2): it loops" in lab.run("batch", grid, status=2).stderr


def test_one_that_is_stored_in_a_database_hangs_nothing(lab):
    lab.run("batch", lab.grid())
    with closing(sqlite3.connect("squidtui.db")) as connection, connection:
        connection.execute(
            "UPDATE texts SET text = ? WHERE hash IN (SELECT framing_hash FROM sessions)", [LOOPS]
        )
    assert "it loops" in lab.run("verify", status=1).stdout
    assert "it loops" in lab.run("analyze", "--format", "json").stdout
    assert "it loops" in undrawn_report(lab).text
