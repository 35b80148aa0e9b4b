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
