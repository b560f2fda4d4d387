//! opaque-ke's side of one registration and one hybrid login, for tools/hybrid_login.py.
//!
//! Run it as `hybrid-peer ROLE USER PASSWORD CONTEXT`, where ROLE is `client` or `server`. Each
//! message is a line of hexadecimal on standard input or output. The last line that it writes is
//! its session key.

use opaque_ke::{errors::ProtocolError, ksf::Identity, ml_kem::MlKem768, *};
use rand::rngs::OsRng;

struct Suite;

impl CipherSuite for Suite {
    type OprfCs = Ristretto255;
    type KeyExchange = TripleDhKem<Ristretto255, sha2::Sha512, MlKem768>;
    type Ksf = Identity;
}

fn send(message: &[u8]) {
    println!("{}", hex::encode(message));
}

fn receive() -> Vec<u8> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).expect("a line");
    hex::decode(line.trim()).expect("hexadecimal")
}

fn client(password: &[u8], context: &[u8]) -> Result<(), ProtocolError> {
    let asked = ClientRegistration::<Suite>::start(&mut OsRng, password)?;
    send(&asked.message.serialize());
    let response = RegistrationResponse::deserialize(&receive())?;
    let made = asked.state.finish(&mut OsRng, password, response, Default::default())?;
    send(&made.message.serialize());

    let asked = ClientLogin::<Suite>::start(&mut OsRng, password)?;
    send(&asked.message.serialize());
    let ke2 = CredentialResponse::deserialize(&receive())?;
    let settings = ClientLoginFinishParameters { context: Some(context), ..Default::default() };
    let proved = asked.state.finish(&mut OsRng, password, ke2, settings)?;
    send(&proved.message.serialize());
    send(&proved.session_key);
    Ok(())
}

fn server(user: &[u8], context: &[u8]) -> Result<(), ProtocolError> {
    let setup = ServerSetup::<Suite>::new(&mut OsRng);
    let request = RegistrationRequest::deserialize(&receive())?;
    send(&ServerRegistration::start(&setup, request, user)?.message.serialize());
    let record = ServerRegistration::finish(RegistrationUpload::deserialize(&receive())?);

    let ke1 = CredentialRequest::deserialize(&receive())?;
    let settings = || ServerLoginParameters { context: Some(context), ..Default::default() };
    let answered = ServerLogin::start(&mut OsRng, &setup, Some(record), ke1, user, settings())?;
    send(&answered.message.serialize());
    let ke3 = CredentialFinalization::deserialize(&receive())?;
    send(&answered.state.finish(ke3, settings())?.session_key);
    Ok(())
}

fn main() -> Result<(), ProtocolError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [role, user, password, context] = &arguments[..] else {
        panic!("give a role, a user, a password and a context");
    };
    match role.as_str() {
        "client" => client(password.as_bytes(), context.as_bytes()),
        "server" => server(user.as_bytes(), context.as_bytes()),
        _ => panic!("the role is client or server"),
    }
}
