// The cards' names, and the catalogue that they go into.

class Naming {
  constructor(catalogueText, onChange) {
    this.catalogueText = catalogueText;
    this.onChange = onChange;
    this.cards = [...document.querySelectorAll(".card")].map((element) => {
      const [name, merge, hide] = [".name", ".merge", ".hide"].map((part) => element.querySelector(part));
      return { element, rank: Number(element.dataset.rank), name, merge, hide };
    });
    this.byRank = new Map(this.cards.map((card) => [card.rank, card]));
    // A draft is kept for this catalogue alone.
    let hash = 0;
    for (let at = 0; at < catalogueText.length; at++) hash = (Math.imul(hash, 31) + catalogueText.charCodeAt(at)) | 0;
    this.draftKey = `scanlore-${catalogueText.length}-${hash}`;
    this.saved = this.state();
    this.restore();
    this.cards.forEach((card, place) => this.wire(card, place));
    document.getElementById("save").onclick = () => this.save();
    addEventListener("beforeunload", (event) => this.state() === this.saved || event.preventDefault());
  }

  wire(card, place) {
    card.name.oninput = card.hide.onchange = () => this.update();
    card.name.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      const next = this.cards[place + (event.shiftKey ? -1 : 1)];
      (next?.name ?? document.getElementById("save")).focus({ preventScroll: Boolean(next) });
      next?.name.select();
      next?.element.scrollIntoView({ block: "nearest" });
    };
    // Filled when needed, as hundreds of classes would each list all the others.
    card.merge.onfocus = card.merge.onpointerdown = () => {
      const others = this.cards.filter((other) => this.idOf(other.rank) === other.rank && other.rank !== this.idOf(card.rank));
      card.merge.replaceChildren(card.merge.options[0], ...others.map((other) => new Option(this.nameOf(other.rank), other.rank)));
    };
    card.merge.onchange = () => {
      const other = this.byRank.get(Number(card.merge.value));
      if (!other) return;
      card.name.value = other.name.value = other.name.value.trim() || card.name.value.trim() || this.nameOf(other.rank);
      card.hide.checked = false;
      card.merge.value = "";
      this.update();
    };
  }

  // As `classify` has it: the rank of the first class of the same name, or 0 if it is hidden.
  idOf(rank) {
    return this.ids.get(rank) ?? rank;
  }

  nameOf(rank) {
    return this.byRank.get(rank)?.name.value.trim() || `class ${rank}`;
  }

  update() {
    const firsts = new Map();
    this.ids = new Map();
    for (const { rank, name, hide } of this.cards) {
      const key = name.value.trim().toLowerCase() || rank;
      if (!hide.checked && !firsts.has(key)) firsts.set(key, rank);
      this.ids.set(rank, hide.checked ? 0 : firsts.get(key));
    }
    for (const { element, rank, hide } of this.cards) {
      const id = this.idOf(rank);
      element.classList.toggle("hidden", hide.checked);
      element.querySelector(".merged").textContent = id > 0 && id !== rank ? ` · merged with ${id}` : "";
    }
    const done = this.cards.filter((card) => card.hide.checked || card.name.value.trim()).length;
    const status = this.state() === this.saved ? "" : ", not saved";
    document.getElementById("progress").textContent = `${done} of ${this.cards.length} named or hidden${status}`;
    this.withDrafts((drafts) => drafts.setItem(this.draftKey, JSON.stringify({ state: this.state(), saved: this.saved })));
    this.onChange();
  }

  state() {
    return JSON.stringify(this.cards.map((card) => [card.name.value.trim(), card.hide.checked]));
  }

  restore() {
    this.withDrafts((drafts) => {
      const { state, saved } = JSON.parse(drafts.getItem(this.draftKey)) ?? { state: "[]", saved: this.saved };
      this.saved = saved;
      JSON.parse(state).forEach(([name, isHidden], place) => {
        [this.cards[place].name.value, this.cards[place].hide.checked] = [name, isHidden];
      });
    });
  }

  // A browser may forbid storage to a page from disk. Leaving with unsaved names still asks first.
  withDrafts(use) {
    try {
      use(localStorage);
    } catch {}
  }

  save() {
    const catalogue = JSON.parse(this.catalogueText);
    for (const entry of catalogue.classes) {
      const card = this.byRank.get(entry.rank);
      if (card) Object.assign(entry, { name: card.name.value.trim(), hidden: card.hide.checked });
    }
    const file = new Blob([`${JSON.stringify(catalogue, null, 2)}\n`], { type: "application/json" });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "catalogue.json" }).click();
    this.saved = this.state();
    this.update();
  }
}
