"""An erasure as an operator's program drives it."""

from retention.erasure.job import run_erasures


class Case:
    def __init__(self, api, customer="C-1", **parts):
        self.api = api
        body = {"customer": customer, "regime": "gdpr", "identity_verified": True} | parts
        self.id = api.operator.post("/erasures", body, 201)["id"]
        self.route = f"/erasures/{self.id}"

    def preview(self):
        return self.api.operator.get(f"{self.route}/preview")

    def others(self):
        return {each["customer"]: each["because"] for each in self.preview()["others"]}

    def mentions(self):
        return {each["id"] for each in self.preview()["mentions"]}

    def approve(self, status=202, by=None, **decision):
        body = {name: [str(getattr(each, "id", each)) for each in chosen] for name, chosen in decision.items()}
        return (by or self.api.operator).post(
            f"{self.route}/approve", {"digest": self.preview()["digest"], **body}, status
        )

    def run(self):
        run_erasures()
        return self.api.operator.get(self.route)["status"]

    def receipt(self):
        return self.api.operator.get(f"{self.route}/receipt")

    def remains(self):
        return {line["code"]: line for line in self.receipt()["remains"]}
