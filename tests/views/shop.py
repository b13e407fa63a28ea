"""A night's work on a small shop, by a scripted agent. The page's tests review it, and the README shows it."""

import json
import shlex

FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": '''\
        """A customer's cart."""

        from dataclasses import dataclass, field


        @dataclass
        class Cart:
            prices: list[int] = field(default_factory=list)  # in cents

            def add(self, price: int) -> None:
                self.prices.append(price)

            def total(self) -> int:
                return sum(self.prices)
        ''',
    "tests/__init__.py": "",
    "tests/test_cart.py": """\
        import unittest

        from shop.cart import Cart


        class TestCart(unittest.TestCase):
            def test_total(self):
                self.assertEqual(Cart([250, 100]).total(), 350)
        """,
    "tests/test_old_totals.py": "# Totals were once kept in floats.\n",
    ".gitignore": "__pycache__\n",
}
COUPONS = '''"""Coupons take a share off a cart's total."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Coupon:
    code: str
    percent: int
    expires: date | None = None

    def discount(self, total: int, today: date) -> int:
        if self.expires and today > self.expires:
            return 0
        return total * self.percent // 100
'''
CART = '''"""A customer's cart."""

from dataclasses import dataclass, field
from datetime import date

from shop.coupons import Coupon


@dataclass
class Cart:
    prices: list[int] = field(default_factory=list)  # in cents
    coupon: Coupon | None = None

    def add(self, price: int) -> None:
        self.prices.append(price)

    def total(self) -> int:
        full = sum(self.prices)
        return full - (self.coupon.discount(full, date.today()) if self.coupon else 0)
'''


def _write(path, text):
    return f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} > {path}"


def _turn(summary, *commands, cost=0.4):
    """One turn in the words of Claude Code, which really runs the commands."""
    blocks = [("assistant", {"type": "text", "text": "I will read the cart first, to see how totals are kept."})]
    blocks += [
        ("assistant", {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "python -m unittest"}}),
        ("user", {"type": "tool_result", "tool_use_id": "1", "content": "Ran 1 test in 0.001s\n\nOK"}),
        ("assistant", {"type": "text", "text": summary}),
    ]
    events = [{"type": "system", "subtype": "init", "session_id": "s"}]
    events += [{"type": role, "message": {"role": role, "content": [block]}} for role, block in blocks]
    events += [{"type": "result", "subtype": "success", "is_error": False, "result": summary, "total_cost_usd": cost}]
    lines = " ".join(shlex.quote(json.dumps(event)) for event in events)
    return "\n".join([*(f"{{ {command}; }} >&2" for command in commands), f"printf '%s\\n' {lines}"])


TURNS = {
    "coupons": _turn(
        "Added `Coupon`, with a percentage and an optional last day. Discounts are rounded down to a cent.",
        _write("shop/coupons.py", COUPONS),
        "musician flag 'I assumed that a coupon is still valid on the day that it expires.'",
        cost=0.62,
    ),
    "cart": _turn(
        "`Cart.total` takes off the coupon's discount. I removed the test of float totals, which tested nothing.",
        _write("shop/cart.py", CART),
        "rm -f tests/test_old_totals.py",
        cost=0.81,
    ),
    "docs": _turn("Wrote a page on coupons, with an example.", _write("docs/coupons.md", "# Coupons\n\nOne a cart.\n")),
    "receipt": _turn("The receipt lists the discount.", _write("shop/receipt.py", "LINES = ['Discount', 'Total']\n")),
    "*": _turn("Done as asked.", 'cp "$OUT/prompt" "$OUT/$CONDUCTOR_TASK_ID"; echo "# revised" >> shop/cart.py'),
}
PAYMENTS = """echo 'FAIL: test_refund_with_coupon (tests.test_payments)
KeyError: PAYMENTS_SANDBOX_KEY is not set'; test -e "$OUT/key"
"""


def play(project):
    """Four tasks land, and one ends with a question."""
    program = project.home.with_name("bin") / "claude"
    cases = "".join(f"{task})\n{turn};;\n" for task, turn in TURNS.items())
    program.write_text(f'#!/bin/sh\ncat > "$OUT/prompt"\ncase "$CONDUCTOR_TASK_ID" in\n{cases}esac\n')
    program.chmod(0o755)
    project.init_git(FILES)
    project.write("refunds.sh", PAYMENTS)
    project.git("add", "refunds.sh")
    project.git("commit", "-qm", "Try refunds against the sandbox")
    project.plan(
        {"id": "coupons", "prompt": "Add coupons with a percentage and an expiry date."},
        {"id": "cart", "prompt": "Apply a coupon to the cart's total.", "needs": "coupons"},
        {"id": "docs", "prompt": "Document coupons.", "needs": "coupons"},
        {"id": "receipt", "prompt": "Show the discount on the receipt.", "needs": "cart"},
        {"id": "refunds", "title": "Try refunds in the sandbox", "run": "sh refunds.sh", "needs": "cart"},
        name="coupons",
        goal="Customers can pay less with a coupon.",
        check="python -m unittest",
        accept=[{"text": "The docs explain coupons.", "check": "test -s docs/coupons.md"}],
        agent="claude",
        advisor="none",
        repetiteur="none",
        corrections=0,
    )
    project.db = project.root / ".conductor/coupons/comms.db"
    project.start(expect=1)
    return project
