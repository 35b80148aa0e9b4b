//! How the bot plays: it puts a worth on each legal move, by rule of thumb, and makes the best. Edit this file.
//!
//! `hustings rules london` and `hustings rules election` print the rules and the cards, and proto/ explains every field.

use crate::pb::{LondonCard, LondonEffect, MatchEnd, MoveInfo};
use crate::{Election, Game, London, Match, Turn};

/// Recorded with each match. A ladder rates each version apart, so change it as the bot improves.
pub const VERSION: &str = "1";

/// One is made for each match, so it can remember things in its fields.
pub struct Strategy {
    given: Match,
    noise: f64,
}

impl Strategy {
    /// Called before the first turn, off the move clock.
    pub fn new(given: Match) -> Self {
        // From `params` in the tournament file: the more of it, the more the bot's moves vary.
        let noise = given.params["noise"].as_f64().unwrap_or(0.01);
        Self { given, noise }
    }

    /// Returns one of `turn.moves`, and a note for you to read later, which no rival sees.
    pub fn choose<'a>(&mut self, turn: &Turn<'a>) -> (&'a MoveInfo, String) {
        let (mut best, mut most) = (turn.moves[0], f64::MIN);
        for &option in &turn.moves {
            let worth = match &turn.game {
                Game::London(game) => london_worth(game, option),
                Game::Election(game) => election_worth(game, option),
                Game::Other(_) => 0.0,
            } + self.noise * self.given.random.f64();
            if worth > most {
                (best, most) = (option, worth);
            }
        }
        (best, format!("worth {most:.1}"))
    }

    /// Is told how the match ended. What you print goes to the bot's log.
    pub fn end(&mut self, end: &MatchEnd) {
        let start = &self.given.start;
        if let Some(rank) = end.ranks.get(start.seat as usize) {
            println!("{}: rank {rank} of {}", start.game, start.players);
        }
    }
}

const POUND: f64 = 0.4; // what £1 is worth, in prestige

/// Build what pays, run the city when there is enough to use, buy land with the takings, and never borrow.
fn london_worth(game: &London, option: &MoveInfo) -> f64 {
    let me = game.me;
    let card = || game.card(&option.targets[0]);
    let if_we_have = |price, worth| if price <= me.money { worth } else { -100.0 };
    match option.verb.as_str() {
        "repay" => 100.0,
        "draw" => 2.0,
        "take" => card_worth(card()),
        "discard" => -card_worth(card()),
        "play" => if_we_have(card().cost, card_worth(card())),
        "buy" => {
            let land = game.borough(&option.targets[0]);
            if_we_have(land.cost, (land.prestige + land.relief) as f64 - land.cost as f64 * POUND)
        }
        "run" => {
            let takings: f64 = game.face_up(me).into_iter().map(use_worth).sum();
            let poverty = me.stacks.len() as i32 + me.cards_in_hand + me.loans;
            takings - poverty as f64 / 2.0
        }
        "activate" => if_we_have(card().activation.as_ref().map_or(0, |it| it.fee), use_worth(card())),
        "cover-spent" | "use-borough" => 1.0,
        "cover" => -1.0,
        _ => 0.0,
    }
}

fn card_worth(card: &LondonCard) -> f64 {
    if card.r#type == "paupers" {
        return -5.0;
    }
    card.prestige as f64 + effects_worth(&card.effects) + use_worth(card) - card.cost as f64 * POUND
}

fn use_worth(card: &LondonCard) -> f64 {
    match &card.activation {
        Some(activation) => effects_worth(&activation.effects) - activation.fee as f64 * POUND,
        None => 0.0,
    }
}

fn effects_worth(effects: &[LondonEffect]) -> f64 {
    let worth = |effect: &LondonEffect| {
        let each = match effect.kind.as_str() {
            "money" => POUND,
            "prestige" => 1.0,
            "poverty" => -1.0,
            _ => 0.5,
        };
        // A guess at "for each borough" and the like.
        let times = if effect.per.is_empty() { 1 } else { 2 };
        each * (effect.amount * times) as f64
    };
    effects.iter().map(worth).sum()
}

/// Walk our militants, one at a time, to where they can win an election, and then outvote the rest.
fn election_worth(game: &Election, option: &MoveInfo) -> f64 {
    let targets = &option.targets;
    match option.verb.as_str() {
        "play" if game.card(&targets[0]).moves == "one" => {
            let free = game.wards.iter().filter(|ward| ward.militants.contains_key(game.party) && !ward.waiting);
            let gain = free.map(|ward| best_step(game, ward.key)).fold(-100.0, f64::max);
            // A card that moves cannot also vote.
            gain - 0.3 - 0.1 * game.card(&targets[0]).value as f64
        }
        "pick" if targets[0] == game.party => best_step(game, &targets[1]),
        "send" => step(game, game.district, &targets[0]),
        "call" => prospect(game, &targets[0], 0),
        "vote" if targets[1] == game.party => {
            let (ours, theirs): (Vec<_>, Vec<_>) = game.votes.iter().partition(|vote| vote.party == game.party);
            match targets[0].as_str() {
                _ if ours.len() >= theirs.len() + 2 => -100.0,
                "joker" => 10.0, // it comes back
                key => game.card(key).value as f64,
            }
        }
        "pass" => 0.0,
        _ => -100.0,
    }
}

/// What a district promises, with that many more of our militants in it.
fn prospect(game: &Election, district: &str, extra: i32) -> f64 {
    let ward = game.ward(district);
    let mut rivals = ward.militants.clone();
    let ours = rivals.remove(game.party).unwrap_or(0) + extra;
    if !ward.representative.is_empty() || ours <= 0 {
        return 0.0;
    }
    let strongest = rivals.values().max().unwrap_or(&1);
    let quorum = game.edition.figures.unwrap_or_default().quorum as usize;
    let votes_soon = if rivals.len() + 1 >= quorum { 1.0 } else { 0.2 };
    ward.worth as f64 * votes_soon * ours as f64 / (ours + strongest) as f64
}

fn step(game: &Election, from: &str, to: &str) -> f64 {
    prospect(game, from, -1) - prospect(game, from, 0) + prospect(game, to, 1) - prospect(game, to, 0)
}

fn best_step(game: &Election, from: &str) -> f64 {
    let borders = game.ward(from).borders.iter();
    borders.map(|to| step(game, from, to)).fold(f64::MIN, f64::max)
}

#[cfg(test)]
mod tests;
