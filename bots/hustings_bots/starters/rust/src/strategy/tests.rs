use super::*;
use crate::pb;

#[test]
fn it_buys_land_only_with_money_that_it_has() {
    let mut edition = pb::LondonEdition::default();
    edition.boroughs.push(pb::LondonBorough { key: "city".into(), cost: 6, prestige: 4, ..Default::default() });
    let mut start = pb::MatchStart::default();
    start.edition.get_or_insert_default().game = Some(pb::edition::Game::London(edition));
    for verb in ["draw-three", "buy"] {
        start.moves.push(MoveInfo { verb: verb.into(), targets: vec!["city".into()], ..Default::default() });
    }
    for (money, expected) in [(5, "draw-three"), (6, "buy")] {
        let mut view = pb::LondonView::default();
        view.players.push(pb::LondonPlayer { money, ..Default::default() });
        let mut message = pb::Turn::default();
        message.view.get_or_insert_default().game = Some(pb::view::Game::London(view));
        message.legal_moves = vec![0, 1];
        let mut strategy = Strategy::new(Match::new(start.clone()));
        let (chosen, _) = strategy.choose(&Turn::new(&start, &message));
        assert_eq!(chosen.verb, expected);
    }
}

#[test]
fn it_spends_no_card_on_militants_that_must_wait() {
    // An election is due in the mint, and our one militant there would do better in the palace.
    let view = pb::ElectionView {
        players: vec![pb::ElectionPlayer { party: Some(0), ..Default::default() }],
        militants: vec![1, 1, 0, 1],
        representatives: vec![-1, -1],
        due: vec![0],
        ..Default::default()
    };
    let mut message = pb::Turn { legal_moves: vec![0, 1], ..Default::default() };
    message.view.get_or_insert_default().game = Some(pb::view::Game::Election(view));
    let party = |key: &str| pb::ElectionParty { key: key.into(), ..Default::default() };
    let district = |key: &str, worth, next| pb::ElectionDistrict {
        key: key.into(),
        worth,
        borders: vec![next],
        ..Default::default()
    };
    for (militants_wait, expected) in [(false, "play"), (true, "pass")] {
        let edition = pb::ElectionEdition {
            cards: vec![pb::ElectionCard {
                key: "canvass".into(),
                value: 1,
                moves: "one".into(),
                ..Default::default()
            }],
            parties: vec![party("elves"), party("orcs")],
            districts: vec![district("mint", 1, 1), district("palace", 9, 0)],
            figures: Some(pb::ElectionFigures { quorum: 2, militants_wait, ..Default::default() }),
        };
        let mut start = pb::MatchStart::default();
        start.edition.get_or_insert_default().game = Some(pb::edition::Game::Election(edition));
        for verb in ["pass", "play"] {
            start.moves.push(MoveInfo { verb: verb.into(), targets: vec!["canvass".into()], ..Default::default() });
        }
        let mut strategy = Strategy::new(Match::new(start.clone()));
        let (chosen, _) = strategy.choose(&Turn::new(&start, &message));
        assert_eq!(chosen.verb, expected);
    }
}
