"""What a model's calls cost: by the user's own price or litellm's list, and by the tier that served them."""

from dataclasses import dataclass

from squidtui.players.providers.wire import Listing
from squidtui.players.spec import ModelSpec, Price


@dataclass(frozen=True)
class Prices:
    spec: ModelSpec
    listing: Listing

    def of_tier(self, tier: str | None) -> Price | None:
        """The user's own price holds for every tier."""
        listed = self.listing.tier_prices.items()
        named = (price for name, price in listed if (tier or "").lower().endswith(name))
        return self.spec.price or next(named, self.listing.price)

    @property
    def expected(self) -> Price | None:
        return self.of_tier(self.spec.service_tier)

    @property
    def highest(self) -> Price | None:
        """A call for a cheaper tier may be served in the usual one."""
        known = filter(None, [self.expected, self.of_tier(None)])
        return max(known, key=lambda price: price.of(1, 1), default=None)

    @property
    def in_words(self) -> str:
        if not (price := self.expected):
            return ""
        said = (
            f"{self.spec.title} is priced at ${price.input:.4g} for a million input tokens and "
            f"${price.output:.4g} for a million output tokens"
        )
        if self.spec.price:
            return f"{said}, as you gave it."
        tier = f" in the {self.spec.service_tier} tier" if price != self.listing.price else ""
        return (
            f"{said}{tier}, from {self.listing.price_source}. That list is as old as the release, so give "
            "your own price if the provider's has changed."
        )
