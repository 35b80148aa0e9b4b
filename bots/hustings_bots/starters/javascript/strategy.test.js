import assert from "node:assert/strict";
import { test } from "node:test";

import { Match, Turn } from "./plumbing.js";
import { Strategy } from "./strategy.js";

test("it buys land only with money that it has", async () => {
  const match = new Match({
    seat: 0,
    edition: { london: { boroughs: [{ key: "city", cost: 6, prestige: 4, relief: 0 }] } },
    moves: [
      { verb: "draw-three", targets: [] },
      { verb: "buy", targets: ["city"] },
    ],
  });
  const verbWith = async (money) => {
    const turn = new Turn(match, { view: { london: { players: [{ money }] } }, legalMoves: [0, 1] });
    return (await new Strategy(match).choose(turn)).move.verb;
  };
  assert.equal(await verbWith(5), "draw-three");
  assert.equal(await verbWith(6), "buy");
});

test("it spends no card on militants that must wait", async () => {
  // An election is due in the mint, and our one militant there would do better in the palace.
  const view = { players: [{ party: 0 }], militants: [1, 1, 0, 1], representatives: [-1, -1], due: [0], voteSeats: [] };
  const verbWith = async (militantsWait) => {
    const election = {
      cards: [{ key: "canvass", value: 1, moves: "one" }],
      parties: [{ key: "elves" }, { key: "orcs" }],
      districts: [
        { key: "mint", worth: 1, borders: [1] },
        { key: "palace", worth: 9, borders: [0] },
      ],
      figures: { quorum: 2, militantsWait },
    };
    const moves = [
      { verb: "pass", targets: [] },
      { verb: "play", targets: ["canvass"] },
    ];
    const match = new Match({ seat: 0, edition: { election }, moves });
    const turn = new Turn(match, { view: { election: view }, legalMoves: [0, 1] });
    return (await new Strategy(match).choose(turn)).move.verb;
  };
  assert.equal(await verbWith(false), "play");
  assert.equal(await verbWith(true), "pass");
});
