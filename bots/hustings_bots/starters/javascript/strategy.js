// How the bot plays: it puts a worth on each legal move, by rule of thumb, and makes the best. Edit this file.
//
// `hustings rules london` and `hustings rules election` print the rules and the cards, and proto/ explains every field.

/** Recorded with each match. A ladder rates each version apart, so change it when you improve the bot. */
export const version = "1";

/** One is made for each match, off the move clock, so it can remember things in `this`. */
export class Strategy {
  /** @param {import("./plumbing.js").Match} match */
  constructor(match) {
    this.match = match;
    // From `params` in the tournament file: the more of it, the more the bot's moves vary.
    this.noise = match.params.noise ?? 0.01;
  }

  /**
   * Returns one of `turn.moves`, and a note for you to read later, which no rival sees. It may be `async`.
   * @param {import("./plumbing.js").Turn} turn
   */
  choose(turn) {
    const worths = turn.moves.map((move) => {
      const worth = turn.london
        ? londonWorth(turn.london, move)
        : turn.election
          ? electionWorth(turn.election, move)
          : 0;
      return worth + this.noise * this.match.random();
    });
    const most = Math.max(...worths);
    return { move: turn.moves[worths.indexOf(most)], note: `worth ${most.toFixed(1)}` };
  }

  /** Is told how the match ended. What you print goes to the bot's log. */
  end(end) {
    const { game, seat, players } = this.match;
    if (!end.abandoned) console.log(`${game}: rank ${end.ranks[seat]} of ${players}`);
  }
}

const POUND = 0.4; // what £1 is worth, in prestige
const EFFECTS = { money: POUND, prestige: 1, poverty: -1 };

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Build what pays, run the city when there is enough to use, buy land with the takings, and never borrow. */
function londonWorth(game, { verb, targets: [key] }) {
  const { me } = game;
  const ifWeHave = (price, worth) => (price <= me.money ? worth : -100);
  switch (verb) {
    case "repay":
      return 100;
    case "draw":
      return 2;
    case "take":
      return cardWorth(game.card(key));
    case "discard":
      return -cardWorth(game.card(key));
    case "play":
      return ifWeHave(game.card(key).cost, cardWorth(game.card(key)));
    case "buy": {
      const land = game.borough(key);
      return ifWeHave(land.cost, land.prestige + land.relief - land.cost * POUND);
    }
    case "run": {
      const poverty = me.stacks.length + me.cardsInHand + me.loans;
      return sum(game.faceUp(me).map(useWorth)) - poverty / 2;
    }
    case "activate":
      return ifWeHave(game.card(key).activation.fee, useWorth(game.card(key)));
    case "cover-spent":
    case "use-borough":
      return 1;
    case "cover":
      return -1;
  }
  return 0;
}

function cardWorth(card) {
  return card.type === "paupers" ? -5 : card.prestige + effectsWorth(card.effects) + useWorth(card) - card.cost * POUND;
}

function useWorth({ activation }) {
  return activation ? effectsWorth(activation.effects) - activation.fee * POUND : 0;
}

/** Guesses that whatever multiplies an effect, such as "for each borough", comes to two. */
function effectsWorth(effects) {
  return sum(effects.map(({ kind, amount, per }) => amount * (EFFECTS[kind] ?? 0.5) * (per ? 2 : 1)));
}

/** Walk our militants, one at a time, to where they can win an election, and then outvote the rest. */
function electionWorth(game, { verb, targets }) {
  switch (verb) {
    case "play": {
      const card = game.card(targets[0]);
      if (card.moves !== "one") break;
      const free = game.wards.filter((ward) => ward.militants.has(game.party) && !ward.waiting);
      const gain = Math.max(-100, ...free.map((ward) => bestStep(game, ward.key)));
      return gain - 0.3 - 0.1 * card.value; // a card that moves cannot also vote
    }
    case "pick":
      if (targets[0] !== game.party) break;
      return bestStep(game, targets[1]);
    case "send":
      return step(game, game.district, targets[0]);
    case "call":
      return prospect(game, targets[0]);
    case "vote": {
      const lead = sum(game.votes.map((vote) => (vote.party === game.party ? 1 : -1)));
      if (targets[1] !== game.party || lead >= 2) break;
      return targets[0] === "joker" ? 10 : game.card(targets[0]).value; // a joker comes back
    }
    case "pass":
      return 0;
  }
  return -100;
}

/** What a district promises, with that many more of our militants in it. */
function prospect(game, district, extra = 0) {
  const ward = game.ward(district);
  const ours = (ward.militants.get(game.party) ?? 0) + extra;
  if (ward.representative || ours <= 0) return 0;
  const rivals = [...ward.militants].filter(([party]) => party !== game.party).map(([, count]) => count);
  const votesSoon = rivals.length + 1 >= game.edition.figures.quorum ? 1 : 0.2;
  return (ward.worth * votesSoon * ours) / (ours + Math.max(1, ...rivals));
}

function step(game, from, to) {
  return prospect(game, from, -1) - prospect(game, from) + prospect(game, to, 1) - prospect(game, to);
}

function bestStep(game, from) {
  return Math.max(...game.ward(from).borders.map((to) => step(game, from, to)));
}
