//! The plumbing: it connects to the referee, keeps the connection up, and calls strategy.rs. You
//! need not change it. The types at the top are what a strategy is given.

mod strategy;

/// The messages in proto/.
#[allow(clippy::all)]
pub mod pb {
    tonic::include_proto!("hustings_api.v1");
}

use std::collections::{BTreeMap, HashMap, HashSet};
use std::error::Error;
use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, mem, process, thread};

use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use pb::play_request::Message as Request;
use pb::play_response::Message as Response;
use pb::simulator_client::SimulatorClient;
use strategy::Strategy;

/// What a strategy is given before a match.
pub struct Match {
    /// The game, the number of players, your seat, the clock, the edition and more.
    pub start: pb::MatchStart,
    /// From the tournament file.
    pub params: serde_json::Value,
    /// Seeded by the referee: take your chances from it, and a match can be repeated.
    pub random: fastrand::Rng,
}

impl Match {
    pub fn new(start: pb::MatchStart) -> Self {
        Self {
            params: serde_json::from_str(&start.params_json).unwrap_or_default(),
            random: fastrand::Rng::with_seed(start.bot_seed),
            start,
        }
    }
}

/// One decision.
pub struct Turn<'a> {
    /// The legal ones, each with its `text`, `verb` and `targets`.
    pub moves: Vec<&'a pb::MoveInfo>,
    pub game: Game<'a>,
    /// What you saw happen since you last chose.
    pub events: &'a [pb::Event],
    /// How many moves have been made.
    pub number: u32,
    /// Until the move is late, the bank and the grace included.
    pub seconds: f64,
    /// How much of that leaves the bank alone.
    pub free_seconds: f64,
    /// The network's share of a move's time. Leave room for it.
    pub round_trip: f64,
    /// For the [`Simulator`]: the one that the built-in `search` would use for this move.
    pub seed: u64,
    start: &'a pb::MatchStart,
    view: Option<&'a pb::View>,
    history: &'a [pb::Event],
}

pub enum Game<'a> {
    London(London<'a>),
    Election(Election<'a>),
    /// A game with no messages of its own: its view, as JSON.
    Other(&'a str),
}

impl<'a> Turn<'a> {
    pub fn new(start: &'a pb::MatchStart, message: &'a pb::Turn) -> Self {
        use pb::{edition::Game as Edition, view::Game as View};
        let (view, seat) = (message.view.as_ref(), start.seat as usize);
        let edition = start.edition.as_ref().and_then(|it| it.game.as_ref());
        let game = match (view.and_then(|it| it.game.as_ref()), edition) {
            (Some(View::London(view)), Some(Edition::London(edition))) => {
                let me = &view.players[seat];
                Game::London(London { view, edition, me })
            }
            (Some(View::Election(view)), Some(Edition::Election(edition))) => {
                Game::Election(Election::new(view, edition, &view.players[seat]))
            }
            (Some(View::Json(json)), _) => Game::Other(json),
            _ => Game::Other("{}"),
        };
        let grace = (message.grace_seconds - 0.01).max(0.0); // the rest is for sending the answer
        Self {
            moves: pick(&start.moves, &message.legal_moves),
            game,
            events: &message.events,
            number: message.move_number,
            seconds: message.move_seconds + message.bank_seconds + grace,
            free_seconds: message.move_seconds + if message.bank_seconds > 0.0 { 0.0 } else { grace },
            round_trip: message.round_trip_seconds,
            seed: start.bot_seed + u64::from(message.move_number),
            start,
            view,
            history: &[],
        }
    }

    /// This position, with all that you have seen in the match, for the [`Simulator`].
    pub fn root(&self) -> pb::Root {
        let edition = self.start.edition.as_ref();
        pb::Root {
            game: self.start.game.clone(),
            players: self.start.players,
            edition_json: edition.map(|it| it.json.clone()).unwrap_or_default(),
            view: self.view.cloned(),
            events: self.history.to_vec(),
            ..Default::default()
        }
    }
}

/// A view, with the means to name its cards and boroughs.
pub struct London<'a> {
    pub view: &'a pb::LondonView,
    pub edition: &'a pb::LondonEdition,
    pub me: &'a pb::LondonPlayer,
}

impl<'a> London<'a> {
    /// The one with a key such as "tannery".
    pub fn card(&self, key: &str) -> &'a pb::LondonCard {
        find(&self.edition.cards, key, |it| &it.key)
    }

    /// The one with a key such as "westminster".
    pub fn borough(&self, key: &str) -> &'a pb::LondonBorough {
        find(&self.edition.boroughs, key, |it| &it.key)
    }

    /// Names a list in the view, as in `game.cards(&game.me.hand)`.
    pub fn cards(&self, ids: &[u32]) -> Vec<&'a pb::LondonCard> {
        pick(&self.edition.cards, ids)
    }

    /// Names a list in the view, as in `game.boroughs(&game.view.market)`.
    pub fn boroughs(&self, ids: &[u32]) -> Vec<&'a pb::LondonBorough> {
        pick(&self.edition.boroughs, ids)
    }

    /// A player's face-up buildings.
    pub fn face_up(&self, player: &pb::LondonPlayer) -> Vec<&'a pb::LondonCard> {
        let tops = self.cards(&player.stacks).into_iter();
        tops.zip(player.stack_states())
            .filter_map(|(card, state)| (state != pb::LondonStackState::FaceDown).then_some(card))
            .collect()
    }
}

/// A view, with its parties and districts by their keys. A key is "" where there is none.
pub struct Election<'a> {
    pub view: &'a pb::ElectionView,
    pub edition: &'a pb::ElectionEdition,
    pub me: &'a pb::ElectionPlayer,
    /// The one that you back.
    pub party: &'a str,
    /// The card whose militants are being picked or sent.
    pub playing: &'a str,
    /// The party whose militants are being sent.
    pub picked: &'a str,
    /// Where they stand, or where the election in hand is.
    pub district: &'a str,
    pub wards: Vec<Ward<'a>>,
    /// Of the election in hand, in the order laid.
    pub votes: Vec<Vote<'a>>,
}

/// A district as it stands.
pub struct Ward<'a> {
    pub key: &'a str,
    pub worth: u32,
    pub borders: Vec<&'a str>,
    /// Of each party that has any here.
    pub militants: BTreeMap<&'a str, i32>,
    /// The party that has won it.
    pub representative: &'a str,
    /// Whether it votes in this round, as things stand.
    pub due: bool,
    /// Whether its militants cannot be picked until it has voted.
    pub waiting: bool,
}

/// A face-down card. Its `card` is "" unless you laid it.
pub struct Vote<'a> {
    pub seat: u32,
    pub party: &'a str,
    pub card: &'a str,
}

impl<'a> Election<'a> {
    fn new(view: &'a pb::ElectionView, edition: &'a pb::ElectionEdition, me: &'a pb::ElectionPlayer) -> Self {
        let card = |id: Option<u32>| id.map_or("", |id| &edition.cards[id as usize].key);
        let party = |id: Option<u32>| id.map_or("", |id| &edition.parties[id as usize].key);
        let district = |id: Option<u32>| id.map_or("", |id| &edition.districts[id as usize].key);
        let militants_wait = edition.figures.is_some_and(|it| it.militants_wait);
        let wards = edition.districts.iter().enumerate().map(|(id, it)| Ward {
            key: &it.key,
            worth: it.worth,
            borders: it.borders.iter().map(|&next| district(Some(next))).collect(),
            militants: (edition.parties.iter())
                .zip(&view.militants[id * edition.parties.len()..])
                .filter_map(|(party, &count)| (count > 0).then_some((&*party.key, count as i32)))
                .collect(),
            representative: party(view.representatives[id].try_into().ok()),
            due: view.due.contains(&(id as u32)),
            waiting: militants_wait && view.due.contains(&(id as u32)),
        });
        let votes = view.vote_seats.iter().enumerate().map(|(at, &seat)| Vote {
            seat,
            party: party(Some(view.vote_parties[at])),
            card: card(view.vote_cards[at].try_into().ok()),
        });
        Self {
            view,
            edition,
            me,
            party: party(me.party),
            playing: card(view.playing),
            picked: party(view.picked),
            district: district(view.district),
            wards: wards.collect(),
            votes: votes.collect(),
        }
    }

    /// The one with a key such as "canvass".
    pub fn card(&self, key: &str) -> &'a pb::ElectionCard {
        find(&self.edition.cards, key, |it| &it.key)
    }

    /// Names a list in the view, as in `game.cards(&game.me.hand)`.
    pub fn cards(&self, ids: &[u32]) -> Vec<&'a pb::ElectionCard> {
        pick(&self.edition.cards, ids)
    }

    /// The district with a key such as "palace".
    pub fn ward(&self, key: &str) -> &Ward<'a> {
        find(&self.wards, key, |it| it.key)
    }
}

fn find<'a, T>(all: &'a [T], key: &str, key_of: fn(&T) -> &str) -> &'a T {
    let found = all.iter().find(|it| key_of(it) == key);
    found.unwrap_or_else(|| panic!("this edition has no {key:?}"))
}

fn pick<'a, T>(all: &'a [T], ids: &[u32]) -> Vec<&'a T> {
    ids.iter().map(|&id| &all[id as usize]).collect()
}

/// The rules as a service, for search. It needs `simulator = true` in bot.toml.
pub struct Simulator(Runtime, SimulatorClient<Channel>);

impl Simulator {
    pub fn connect() -> Result<Self, Box<dyn Error>> {
        let address = env::var("HUSTINGS_SIMULATOR").map_err(|_| {
            "HUSTINGS_SIMULATOR is not set: put `simulator = true` in bot.toml, \
             or run `hustings simulator`"
        })?;
        let runtime = new_runtime();
        let channel = runtime.block_on(endpoint("http", &address)?.connect())?;
        let client = SimulatorClient::new(channel).max_decoding_message_size(usize::MAX);
        Ok(Self(runtime, client))
    }

    pub fn score(&mut self, request: pb::ScoreRequest) -> tonic::Result<pb::ScoreResponse> {
        Ok(self.0.block_on(self.1.score(request))?.into_inner())
    }

    pub fn search(&mut self, request: pb::SearchRequest) -> tonic::Result<pb::SearchResponse> {
        Ok(self.0.block_on(self.1.search(request))?.into_inner())
    }

    pub fn sample(&mut self, request: pb::SampleRequest) -> tonic::Result<pb::SampleResponse> {
        Ok(self.0.block_on(self.1.sample(request))?.into_inner())
    }

    pub fn apply(&mut self, request: pb::ApplyRequest) -> tonic::Result<pb::ApplyResponse> {
        Ok(self.0.block_on(self.1.apply(request))?.into_inner())
    }
}

// Playing.

fn main() {
    let server = Server::find().unwrap_or_else(|error| fail(2, &explain(&*error)));
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || {
        if let Err(error) = new_runtime().block_on(Link::new(server, sender).keep_up()) {
            fail(1, &error);
        }
    });
    let (mut current, mut waiting) = (None::<Seat>, None);
    while let Some(arrival) = waiting.take().or_else(|| inbox.recv().ok()) {
        let age = || arrival.time.elapsed().as_secs_f64();
        let reply = match (arrival.message, &mut current) {
            (Response::MatchStart(start), _) => {
                let handle = start.handle.clone();
                // After a rejoin it comes again, and the strategy goes on as it was.
                if current.as_ref().is_none_or(|it| it.start.handle != handle) {
                    current = Some(Seat::new(start));
                }
                let thinking_seconds = Some(age());
                Request::Ready(pb::Ready { handle, thinking_seconds })
            }
            (Response::Turn(mut turn), Some(seat)) => {
                seat.history.extend_from_slice(&turn.events);
                seat.events.append(&mut turn.events);
                seat.report(&turn.strikes);
                // If more is waiting, the referee has gone on, or will ask again.
                waiting = inbox.try_recv().ok();
                if waiting.is_some() {
                    continue;
                }
                let mut answer = seat.answer(turn, age());
                answer.thinking_seconds = Some(age());
                Request::Move(answer)
            }
            (Response::MatchEnd(end), Some(seat)) => {
                seat.end(end);
                current = None;
                continue;
            }
            _ => continue,
        };
        send(&arrival.stream, reply);
    }
}

/// The bot's place in one match.
struct Seat {
    start: pb::MatchStart,
    strategy: Option<Strategy>,
    /// Those that the strategy has not been given.
    events: Vec<pb::Event>,
    /// All the events of the match so far.
    history: Vec<pb::Event>,
    faults: HashSet<String>,
    last: pb::Move,
}

impl Seat {
    fn new(start: pb::MatchStart) -> Self {
        let failure = "the strategy failed to start, so it will make no move in this match";
        Self {
            strategy: guard(failure, || Strategy::new(Match::new(start.clone()))),
            start,
            events: Vec::new(),
            history: Vec::new(),
            faults: HashSet::new(),
            last: pb::Move::default(),
        }
    }

    fn answer(&mut self, mut message: pb::Turn, waited: f64) -> pb::Move {
        // If it is the same turn, the answer was lost with a connection.
        if self.last.turn_id != message.turn_id {
            self.last = pb::Move::default();
            self.last.turn_id = message.turn_id;
            if let Some(strategy) = &mut self.strategy {
                message.events = mem::take(&mut self.events);
                let failure = format!("the strategy gave no move at move {}", message.move_number);
                guard(&failure, || {
                    let mut turn = Turn::new(&self.start, &message);
                    turn.history = &self.history;
                    turn.seconds = (turn.seconds - waited).max(0.0);
                    turn.free_seconds = (turn.free_seconds - waited).max(0.0);
                    let (chosen, note) = strategy.choose(&turn);
                    self.last.r#move = Some(chosen.id);
                    self.last.note = note.chars().take(200).collect();
                });
            }
        }
        self.last.clone()
    }

    fn end(&mut self, mut end: pb::MatchEnd) {
        self.report(&end.faults);
        end.events.splice(..0, self.events.drain(..));
        if let Some(strategy) = &mut self.strategy {
            let failure = "the strategy failed at the end of a match";
            guard(failure, || strategy.end(&end));
        }
    }

    fn report(&mut self, faults: &[pb::Fault]) {
        for fault in faults {
            let kind = fault.kind().as_str_name().replace("FAULT_KIND_", "");
            let (number, kind) = (fault.move_number, kind.to_lowercase());
            let line = format!("fault at move {number} ({kind}): {}", fault.detail);
            if self.faults.insert(line.clone()) {
                eprintln!("{line}");
            }
        }
    }
}

/// Rust itself prints a panic's message and place.
fn guard<T>(failure: &str, action: impl FnOnce() -> T) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(action));
    result.map_err(|_| eprintln!("{failure}")).ok()
}

fn fail(status: i32, message: &str) -> ! {
    eprintln!("error: {message}");
    process::exit(status)
}

// The connection, which a thread of its own keeps up while the strategy thinks.

const PATIENCE: Duration = Duration::from_secs(3600);
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const REFUSALS: [Code; 5] = [
    Code::Unauthenticated,
    Code::PermissionDenied,
    Code::FailedPrecondition,
    Code::InvalidArgument,
    Code::Unimplemented,
];

struct Arrival {
    message: Response,
    time: Instant,
    stream: UnboundedSender<pb::PlayRequest>,
}

/// If the stream has broken, the link finds out why, and the next one asks again.
fn send(stream: &UnboundedSender<pb::PlayRequest>, request: Request) {
    let message = Some(request);
    let _ = stream.send(pb::PlayRequest { message, ..Default::default() });
}

struct Link {
    server: Server,
    inbox: mpsc::Sender<Arrival>,
    /// `None` between matches.
    rejoin: Option<pb::Rejoin>,
    /// From the latest Welcome.
    silence: Option<Duration>,
    failures: i32,
    last_contact: Instant,
}

impl Link {
    fn new(server: Server, inbox: mpsc::Sender<Arrival>) -> Self {
        Self { server, inbox, rejoin: None, silence: None, failures: 0, last_contact: Instant::now() }
    }

    /// Returns at Goodbye.
    async fn keep_up(&mut self) -> Result<(), String> {
        while let Err(status) = self.listen().await {
            let (address, cause) = (&self.server.address, status.message());
            if REFUSALS.contains(&status.code()) {
                return Err(format!("{address} refused the bot: {cause}"));
            }
            if self.last_contact.elapsed() > PATIENCE {
                return Err(format!("gave up on {address}: {cause}"));
            }
            if self.failures == 0 {
                let tls = if self.server.tls { "on" } else { "off" };
                eprintln!("no connection to {address} (TLS {tls}), so trying again: {cause}");
            }
            let longest = (0.05 * 1.6_f64.powi(self.failures)).min(5.0);
            self.failures += 1;
            let seconds = longest * (1.0 + fastrand::f64()) / 2.0;
            tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
        }
        Ok(())
    }

    /// Reads one stream to its end.
    async fn listen(&mut self) -> tonic::Result<()> {
        // Each failure allows a little longer, so that a slow link connects in the end.
        let to_dial = self.silence.map(|it| it + Duration::from_millis(250) * self.failures as u32);
        let channel = within(to_dial.or(Some(LONGEST_SILENCE)), self.server.endpoint.connect())
            .await?
            .map_err(|error| Status::unavailable(explain(&error)))?;
        let (stream, requests) = unbounded_channel();
        let (version, rejoin) = (strategy::VERSION.into(), self.rejoin.clone());
        send(&stream, Request::Hello(pb::Hello { version, rejoin, answers_pings: true, ..Default::default() }));
        let mut call = tonic::Request::new(UnboundedReceiverStream::new(requests));
        let token = self.server.authorization.clone();
        call.metadata_mut().insert("authorization", token);
        let mut arena = pb::arena_client::ArenaClient::new(channel).max_decoding_message_size(usize::MAX);
        let mut responses = within(to_dial, arena.play(call)).await??.into_inner();
        loop {
            let response = within(self.silence, responses.message()).await?;
            self.last_contact = Instant::now();
            let response = response?.ok_or_else(|| Status::unavailable("the server ended the stream"))?;
            let Some(message) = response.message else {
                continue;
            };
            match (&message, &mut self.rejoin) {
                (Response::Goodbye(_), _) => return Ok(()),
                (Response::Welcome(welcome), rejoin) => {
                    if mem::take(&mut self.failures) > 0 {
                        eprintln!("connected to {}", self.server.address);
                    }
                    rejoin.take_if(|_| !welcome.rejoined);
                    self.silence = Duration::try_from_secs_f64(welcome.silence_seconds).ok().filter(|it| !it.is_zero());
                    continue;
                }
                (Response::Ping(_), _) => {
                    send(&stream, Request::Pong(pb::Pong {}));
                    continue;
                }
                (Response::MatchStart(start), Some(rejoin)) if rejoin.handle == start.handle => {}
                (Response::MatchStart(start), rejoin) => {
                    let (handle, events_seen) = (start.handle.clone(), 0);
                    *rejoin = Some(pb::Rejoin { handle, events_seen });
                }
                (Response::Turn(turn), Some(rejoin)) => rejoin.events_seen += turn.events.len() as u32,
                (Response::MatchEnd(_), rejoin @ Some(_)) => *rejoin = None,
                _ => continue,
            }
            let (time, stream) = (self.last_contact, stream.clone());
            let _ = self.inbox.send(Arrival { message, time, stream });
        }
    }
}

async fn within<T>(limit: Option<Duration>, wait: impl Future<Output = T>) -> tonic::Result<T> {
    match limit {
        Some(limit) => tokio::time::timeout(limit, wait).await.map_err(|_| Status::unavailable("the link went silent")),
        None => Ok(wait.await),
    }
}

fn new_runtime() -> Runtime {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.unwrap_or_else(|error| fail(1, &error.to_string()))
}

/// The deepest cause is the one that says what to mend.
fn explain(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), explain)
}

// The settings.

const SETTINGS_FILE: &str = ".hustings/bot.env";

struct Server {
    address: String,
    authorization: AsciiMetadataValue,
    tls: bool,
    endpoint: Endpoint,
}

fn endpoint(scheme: &str, address: &str) -> Result<Endpoint, tonic::transport::Error> {
    if address.starts_with("unix:") {
        return Endpoint::from_shared(address.to_owned());
    }
    Endpoint::from_shared(format!("{scheme}://{address}"))
}

impl Server {
    fn find() -> Result<Self, Box<dyn Error>> {
        let variable = |name: &str| {
            let value = env::var(name).unwrap_or_default().trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let text = match variable("HUSTINGS_ADDRESS") {
            Some(_) => String::new(),
            None => fs::read_to_string(SETTINGS_FILE).unwrap_or_default(),
        };
        let saved: HashMap<_, _> = (text.trim_start_matches('\u{feff}').lines())
            .filter_map(|line| line.split_once('='))
            .map(|(name, value)| (name.trim(), value.trim().to_owned()))
            .collect();
        let setting = |name| variable(name).or(saved.get(name).cloned()).unwrap_or_default();

        let (address, token) = (setting("HUSTINGS_ADDRESS"), setting("HUSTINGS_TOKEN"));
        if address.is_empty() {
            Err(format!(
                "HUSTINGS_ADDRESS is not set, here or in {SETTINGS_FILE}. In the bot's folder, run \
                 `hustings match london . random` to play a match, or `hustings join ADDRESS` to \
                 enter an event"
            ))?;
        }
        if token.is_empty() || !token.bytes().all(|it| (b' '..=b'~').contains(&it)) {
            Err("HUSTINGS_TOKEN is not set, or holds a character that no token has")?;
        }
        let unix = address.starts_with("unix:");
        let host = match address.rsplit_once(':') {
            _ if unix => "localhost",
            Some((host, port)) if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() => {
                host.trim_matches(['[', ']'])
            }
            _ => Err(format!("HUSTINGS_ADDRESS must be HOST:PORT or unix:///PATH, not {address:?}"))?,
        };
        let local = host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let trust = setting("HUSTINGS_TLS");
        let tls = !(trust.eq_ignore_ascii_case("off") || trust.is_empty() && local);

        let mut endpoint = endpoint(if tls { "https" } else { "http" }, &address)?;
        if !unix {
            endpoint = endpoint.http2_keep_alive_interval(Duration::from_secs(10)).keep_alive_timeout(LONGEST_SILENCE);
        }
        if tls {
            let name = setting("HUSTINGS_TLS_NAME");
            let config = ClientTlsConfig::new().domain_name(if name.is_empty() { host } else { &name });
            endpoint = endpoint.tls_config(if trust.is_empty() || trust.eq_ignore_ascii_case("on") {
                config.with_native_roots()
            } else {
                config.ca_certificate(read_certificate(&trust)?)
            })?;
        }
        let authorization = format!("Bearer {token}").parse()?;
        Ok(Self { address, authorization, tls, endpoint })
    }
}

fn read_certificate(path: &str) -> Result<Certificate, String> {
    match fs::read_to_string(path) {
        Ok(pem) if pem.contains("BEGIN CERTIFICATE") => Ok(Certificate::from_pem(pem)),
        _ => Err(format!("HUSTINGS_TLS must be on, off or the path of a PEM certificate, not {path:?}")),
    }
}
