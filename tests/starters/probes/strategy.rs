use crate::{Match, Simulator, Turn, pb};

pub const VERSION: &str = "probe";

pub struct Strategy(usize, usize);

impl Strategy {
    pub fn new(given: Match) -> Self {
        assert!(given.params["broken"].is_null(), "broken on purpose");
        Self(0, 0)
    }

    pub fn choose<'a>(&mut self, turn: &Turn<'a>) -> (&'a pb::MoveInfo, String) {
        *self = Self(self.0 + 1, self.1 + turn.events.len());
        let mut note = format!("{} {}", self.0, self.1);
        match turn.number {
            101 => panic!("broken on purpose"),
            102 => {
                println!("thinking");
                std::thread::sleep(std::time::Duration::from_secs(1));
            }
            103 => note = format!("a{}", "🂡".repeat(9000)),
            104 => {
                let request = pb::ScoreRequest { root: Some(turn.root()), playouts: 1, ..Default::default() };
                note = Simulator::connect().unwrap().score(request).unwrap().moves.len().to_string();
            }
            105 => note = format!("{} {}", turn.seconds, turn.free_seconds),
            106 => {
                note =
                    turn.root().events.iter().fold(turn.seed.to_string(), |all, it| format!("{all} {}", it.move_number))
            }
            107 => {
                let request = pb::SearchRequest {
                    root: Some(turn.root()),
                    seed: turn.seed,
                    simulations: 200,
                    ..Default::default()
                };
                let found = Simulator::connect().unwrap().search(request).unwrap();
                note = found.candidates.iter().map(|it| format!("{}:{} ", it.r#move, it.visits)).collect();
            }
            _ => {}
        }
        (turn.moves[0], note)
    }

    pub fn end(&mut self, end: &pb::MatchEnd) {
        println!("ended with {}", self.1 + end.events.len());
    }
}
